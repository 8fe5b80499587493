// usage: node bundle.js page|test ENTRY OUTPUT
// Bundles the page into one HTML file, or a browser test into one script. It takes its packages
// from the folder that it is run in.
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { argv } from 'node:process';

const { buildSync } = createRequire(resolve('package.json'))('esbuild');
const [kind, entry, output] = argv.slice(2);

function bundle(file, options) {
  const common = { bundle: true, write: false, nodePaths: [resolve('node_modules')] };
  return buildSync({ entryPoints: [file], ...common, ...options }).outputFiles[0].text;
}

function page() {
  const minified = (file) =>
    bundle(resolve(dirname(entry), file), { minify: true, target: 'es2022' });
  const script = minified('main.ts');
  const style = minified('style.css');
  const hash = (text) => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = [
    "default-src 'none'",
    `script-src ${hash(script)}`,
    `style-src ${hash(style)}`,
    "connect-src 'self'",
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
  const parts = { script, style, policy };
  return readFileSync(entry, 'utf8').replace(/{{(\w+)}}/g, (_, name) => parts[name]);
}

const test = () => bundle(entry, { platform: 'node', format: 'esm', packages: 'external' });

writeFileSync(output, kind === 'page' ? page() : test());
