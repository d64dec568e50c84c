'use strict';
const bytes = new Uint8Array(require('fs').readFileSync(process.argv[2]));
require('gltf-validator')
    .validateBytes(bytes, {ignoredIssues: ['NODE_EMPTY', 'IMAGE_NPOT_DIMENSIONS']})
    .then(({issues, info}) => {
        console.log(`${info.totalTriangleCount} triangles, ${issues.numErrors} errors, ${
            issues.numWarnings} warnings`);
        for (const {code, pointer, message} of issues.messages.filter(m => m.severity < 2).slice(0, 5))
            console.log(`  ${code} ${pointer}: ${message}`);
        process.exitCode = issues.numErrors || !info.totalTriangleCount ? 1 : 0;
    });
