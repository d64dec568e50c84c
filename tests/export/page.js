// Runs after the page's own script, and leaves its results in the document.
'use strict';

const results = document.body.appendChild(document.createElement('pre'));
results.hidden = true;
const check = (name, holds) => results.append(`\n${holds ? 'passed' : 'FAILED'}: ${name}\n`);
addEventListener('error', event => check(event.message, false));
addEventListener('securitypolicyviolation', event => check(`no use of ${event.blockedURI}`, false));

function picture() {
    viewer.paint();
    const pixels = new Uint8Array(4 * context.canvas.width * context.canvas.height);
    context.readPixels(0, 0, context.canvas.width, context.canvas.height, context.RGBA, context.UNSIGNED_BYTE, pixels);
    return new Uint32Array(pixels.buffer);
}

const toggle = name => document.querySelector(`input[name="${name}"]`).click();

function hold(code, seconds) {
    dispatchEvent(new KeyboardEvent('keydown', {code}));
    for (let i = 0; i < 60 * seconds; i++) viewer.move(1 / 60);
    dispatchEvent(new KeyboardEvent('keyup', {code}));
}

function checkPictures() {
    const plain = picture();
    check('the map is drawn', new Set(plain).size > 2000);
    for (const name of ['Light', 'Entities', 'Visible set', 'Hull 0', 'Hull 1', 'Hull 2', 'Hull 3', 'Portals', 'Snags', 'Leak trail']) {
        toggle(name);
        check(`${name} changes the picture`, picture().filter((pixel, i) => pixel !== plain[i]).length > 50);
        toggle(name);
    }
    check('and all go again', picture().every((pixel, i) => pixel === plain[i]));
    toggle('Visible set');
    viewer.paint();
    const all = new Set(viewer.map.nodes[0].meshes.flatMap(mesh => [...mesh.faces]));
    check('the visible set is a part of the faces', viewer.seen.size > all.size / 2 && viewer.seen.size < all.size);
    toggle('Visible set');
    check('WebGL has no complaint', !context.getError());
}

function checkMoves() {
    const start = {...viewer.player};
    viewer.player.origin = along(start.origin, [0, 0, 1], 30);
    toggle('Walk');
    hold('none', 1);
    const floor = viewer.player.origin[2];
    check('a walker falls to the floor', Math.abs(floor - 36) < 0.1);
    hold('Space', 0.33);
    check('and jumps about 45 units', Math.abs(viewer.player.origin[2] - floor - 45) < 4);
    hold('KeyS', 8);
    const stopped = viewer.player.origin;
    check('and is stopped by a wall', !viewer.trees.isStuck(stopped) && Math.hypot(...stopped) < 600 && stopped[1] < start.origin[1] - 10);
    toggle('Walk');
    hold('KeyS', 3);
    check('a flyer passes it', Math.hypot(...viewer.player.origin) > 1000);
    Object.assign(viewer.player, start);
}

function checkText() {
    const list = element('entities'), index = [...list.options].findIndex(option => option.text.includes('<img src=x'));
    viewer.select(index);
    const markup = '"[b>" "[/script>[script>window.injected=1[/script>[!-- &amp;"'.replaceAll('[', '<');
    check('markup in keys is shown as it is', element('keys').textContent.includes(markup));
    check('and does nothing', !window.injected && !document.querySelector('img, b'));
}

(async () => {
    while (!element('status').textContent) await new Promise(done => setTimeout(done, 20));
    checkPictures();
    checkMoves();
    checkText();
    for (const name of ['Snags', 'Entities']) toggle(name);
    viewer.paint();
    results.append('\nfinished\n');
})().catch(error => check(error, false));
