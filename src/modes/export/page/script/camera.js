/* Where the eye is and looks. The pitch is up, and both angles are in degrees. */
import {along, clamp, minus, scaled, unit} from './basics.js';

const DEGREE = Math.PI / 180;
export const ZOOM = 4 / 3; // 90 degrees across a 4:3 window

export class Camera {
    constructor() {
        this.eye = [0, 0, 0];
        this.yaw = this.pitch = 0;
    }

    get axes() {
        const yaw = this.yaw * DEGREE, pitch = this.pitch * DEGREE;
        const level = [Math.cos(yaw), Math.sin(yaw), 0], tilt = (a, b) => along([0, 0, b], level, a);
        const ahead = tilt(Math.cos(pitch), Math.sin(pitch)), up = tilt(-Math.sin(pitch), Math.cos(pitch));
        return {level, right: [level[1], -level[0], 0], ahead, up};
    }

    turn(yaw, pitch) {
        this.yaw = (this.yaw + yaw) % 360;
        this.pitch = clamp(this.pitch + pitch, -90, 90);
    }

    lookAt(point) {
        const [x, y, z] = minus(point, this.eye);
        this.yaw = Math.atan2(y, x) / DEGREE;
        this.pitch = Math.atan2(z, Math.hypot(x, y)) / DEGREE;
    }

    /* The direction through a pixel of the window. */
    rayThrough(x, y) {
        const {right, up, ahead} = this.axes;
        const middle = scaled(ahead, ZOOM * innerHeight / 2);
        return unit(along(along(middle, right, x - innerWidth / 2), up, innerHeight / 2 - y));
    }

    /* As maprad's -camera and -angles take them: X,Y,Z,PITCH,YAW, with the pitch down. */
    get text() { return [...this.eye, -this.pitch, this.yaw].map(x => Math.round(x * 100) / 100 + 0).join(); }

    /* Returns whether the text was a place. */
    takeText(text) {
        const numbers = text.split(',').map(Number);
        if (numbers.length !== 5 || !numbers.every(x => Math.abs(x) < 1e7)) return false;
        Object.assign(this, {eye: numbers.slice(0, 3), pitch: clamp(-numbers[3], -90, 90), yaw: numbers[4]});
        return true;
    }
}
