/* A page in a browser, worked by real clicks and keys. Tests see only what a mapper would. */
'use strict';
const path = require('path');
const {pathToFileURL} = require('url');
const {PNG} = require('pngjs');
const {folder} = require('./maps.js');

const WIDTH = 960, HEIGHT = 600;

class Tab {
    constructor(page) {
        this.page = page;
        this.faults = [];
        page.on('pageerror', error => this.faults.push(error.message));
        page.on('console', message => message.type() === 'error' && this.faults.push(message.text()));
    }

    async open(name, address = '', height = HEIGHT) {
        await this.page.goto('about:blank');
        await this.page.setViewport({width: WIDTH, height});
        await this.page.goto(`${pathToFileURL(path.join(folder, name))}.html#${address}`);
        await this.until(() => this.text('#status'));
    }

    text(selector) { return this.page.$eval(selector, found => found.innerText); }

    frames(count = 3) {
        return this.page.evaluate(async left => {
            while (left--) await new Promise(requestAnimationFrame);
        }, count);
    }

    async until(holds) {
        for (const end = Date.now() + 60000; !await holds(); await this.frames(1))
            if (Date.now() > end) throw new Error(`in time, never ${holds}`);
    }

    async eye() { return (await this.text('#status')).match(/^at ([^;]*)/)[1].split(' ').map(Number); }

    /* Waits until the eye has stopped, and gives its place. */
    async rest() {
        for (let last = '', same = 0; same < 4; await this.frames()) {
            const now = String(await this.eye());
            same = now === last ? same + 1 : 0;
            last = now;
        }
        return this.eye();
    }

    async click(selector) {
        await this.page.click(selector);
        await this.frames();
    }

    toggle(name) { return this.click(`input[name="${name}"]`); }
    isOn(name) { return this.page.$eval(`input[name="${name}"]`, input => input.checked); }

    /* `right` and `up` are slopes from the middle of the view. */
    async clickView(right = 0, up = 0) {
        await this.page.mouse.click(WIDTH / 2 + right * HEIGHT * 2 / 3, HEIGHT / 2 - up * HEIGHT * 2 / 3);
        await this.frames();
    }

    async hold(key, wait) {
        await this.page.keyboard.down(key);
        const result = await wait();
        await this.page.keyboard.up(key);
        return result;
    }

    /* The pixels between the panels, each as [red, green, blue]. */
    async pixels() {
        await this.frames();
        const {data} = PNG.sync.read(Buffer.from(await this.page.screenshot())), pixels = [];
        for (let y = 0; y < HEIGHT - 50; y++)
            for (let at = 4 * (y * WIDTH + 290); at < 4 * (y * WIDTH + 670); at += 4)
                pixels.push([...data.subarray(at, at + 3)]);
        return pixels;
    }

    async count(isWanted) { return (await this.pixels()).filter(isWanted).length; }
    async changes(before) {
        return this.count((pixel, i) => pixel.some((value, c) => value !== before[i][c]));
    }
}

module.exports = {Tab};
