/* The page's scripts, and the tests that drive it. */
'use strict';
const globals = require('globals');
const {recommended} = require('@eslint/js').configs;

const rules = {
    ...recommended.rules,
    'eqeqeq': 'error',
    'no-shadow': 'error',
    'no-var': 'error',
    'prefer-const': 'error',
    'no-restricted-properties': ['error', {property: 'innerHTML', message: "A map's text must stay text."}]
};

module.exports = [
    {files : ['src/**/*.js'], rules, languageOptions : {globals : globals.browser}}, {
        files : ['tests/**/*.js'], rules,
        languageOptions : {sourceType : 'commonjs', globals : {...globals.node, ...globals.browser}}
    }
];
