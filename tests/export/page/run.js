/* Runs the page's tests. BROWSER names Chromium or Firefox, and the arguments pick tests by part of their
 * name. */
'use strict';
const fs = require('fs');
const path = require('path');
const puppeteer = require('puppeteer-core');
const cases = require('./cases.js');
const {folder, makePages} = require('./maps.js');
const {Tab} = require('./tab.js');

const CHROMIUM_FLAGS = [
    '--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-quic', '--disable-component-update',
    ...process.getuid() ? [] : ['--no-sandbox']
];

function launch(name) {
    const executablePath =
        process.env.PATH.split(':').map(bin => path.resolve(bin, name)).find(fs.existsSync);
    if (!executablePath) return null;
    /* Without a display, Firefox has no WebGL. */
    const firefox = {browser: 'firefox', headless: false, extraPrefsFirefox: {'webgl.force-enabled': true}};
    return puppeteer.launch({executablePath, ...name.includes('firefox') ? firefox : {args: CHROMIUM_FLAGS}});
}

async function main(wanted) {
    const browser = await launch(process.env.BROWSER || 'chromium'), counts = {passed: 0, failed: 0};
    if (!browser) return console.log('skipped: this needs Chromium, or the browser that BROWSER names');
    try {
        makePages();
        const tab = new Tab(await browser.newPage());
        for (const [name, test] of Object.entries(cases).filter(([one]) => one.includes(wanted))) {
            await test(tab).catch(error => tab.faults.push(error.stack));
            counts[tab.faults.length ? 'failed' : 'passed']++;
            if (!tab.faults.length) continue;
            console.log(`FAILED ${name}:\n${tab.faults.splice(0).join('\n')}`);
            await tab.page.screenshot({path: path.join(folder, `failed-${counts.failed}.png`)});
        }
    } finally {
        await browser.close();
    }
    console.log(`${counts.passed} passed, ${counts.failed} failed`);
    process.exitCode = counts.failed || !counts.passed ? 1 : 0;
}

main(process.argv.slice(2).join(' '));
