/* The pointer and the keys. A key belongs to the control that has the focus, if that has a use for it. */

const DRAG_PIXELS = 4; // a click may slip this far
const DEGREES_PER_PIXEL = 0.25;

const isForControl = ({target, code}) => target.matches('select, input[type=search]') ||
                                         code === 'Space' && target.matches('input, button, summary');

export class Input {
    /* `onTurn` gets degrees of yaw and pitch, and `onClick` a pixel. */
    constructor(canvas, onTurn, onClick) {
        this.pressed = new Set();
        let press = null;
        canvas.onpointerdown = event => {
            canvas.setPointerCapture(event.pointerId);
            press = {x: event.clientX, y: event.clientY, isDrag: false};
        };
        canvas.onpointermove = ({clientX: x, clientY: y}) => {
            if (!press || !press.isDrag && Math.hypot(x - press.x, y - press.y) <= DRAG_PIXELS) return;
            onTurn((press.x - x) * DEGREES_PER_PIXEL, (press.y - y) * DEGREES_PER_PIXEL);
            press = {x, y, isDrag: true};
        };
        canvas.onpointerup = event => {
            if (press && !press.isDrag && !event.button) onClick(press.x, press.y);
            press = null;
        };
        canvas.onpointercancel = () => press = null;
        /* After a click on a switch, Space is meant for the camera. A press of a key has no `detail`. */
        addEventListener('click', ({detail, target}) => {
            if (detail && target.closest('label, button, summary')) setTimeout(() => canvas.focus());
        }, true);
        addEventListener('keydown', event => {
            if (event.code === 'Escape') canvas.focus();
            if (!isForControl(event) && !event.ctrlKey && !event.metaKey && !event.altKey)
                this.pressed.add(event.code);
        });
        addEventListener('keyup', event => this.pressed.delete(event.code));
        /* Whatever takes the focus may take the key's release too. */
        addEventListener('blur', () => this.pressed.clear());
        addEventListener('focusin', ({target}) => target !== canvas && this.pressed.clear());
    }

    holds(...codes) { return Number(codes.some(code => this.pressed.has(code))); }
}
