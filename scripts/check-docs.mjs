import { spawnSync } from 'node:child_process';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';

// Type-checks each `ts` block of the docs against the staged package, and checks links to files.
const OUTPUT_DIRECTORY = '.tmp/docs';
const pages = ['.', 'docs', 'bench'].flatMap((directory) =>
  readdirSync(directory)
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(directory, name)),
);
const compilerOptions = {
  strict: true,
  noEmit: true,
  skipLibCheck: true,
  target: 'esnext',
  module: 'nodenext',
  moduleDetection: 'force',
  types: ['node', 'vitest/globals'],
};

function writeSamples(page, text) {
  for (const { 1: code, index } of text.matchAll(/^```ts\n(.*?)^```/gms)) {
    // The padding makes an error report the line number in the page.
    const line = text.slice(0, index).split('\n').length;
    writeFileSync(join(OUTPUT_DIRECTORY, `${basename(page)}-${line}.ts`), '\n'.repeat(line) + code);
  }
}

function findBrokenLinks(page, text) {
  return [...text.replace(/^```.*?^```/gms, '').matchAll(/\]\((?!https?:|#)([^)#]+)/g)]
    .filter(([, path]) => !existsSync(join(dirname(page), path)))
    .map(([, path]) => `${page} links to ${path}, which does not exist.`);
}

rmSync(OUTPUT_DIRECTORY, { recursive: true, force: true });
mkdirSync(OUTPUT_DIRECTORY, { recursive: true });
writeFileSync(join(OUTPUT_DIRECTORY, 'package.json'), '{ "type": "module" }');
writeFileSync(join(OUTPUT_DIRECTORY, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
// The README's first test imports the reader's app.
copyFileSync('examples/checkout/app.ts', join(OUTPUT_DIRECTORY, 'app.ts'));
const errors = pages.flatMap((page) => {
  const text = readFileSync(page, 'utf8');
  writeSamples(page, text);
  return findBrokenLinks(page, text);
});
for (const error of errors) console.error(error);
const { status } = spawnSync(
  process.execPath,
  ['node_modules/typescript/bin/tsc', '-p', OUTPUT_DIRECTORY],
  {
    stdio: 'inherit',
  },
);
process.exitCode = errors.length > 0 || status !== 0 ? 1 : 0;
