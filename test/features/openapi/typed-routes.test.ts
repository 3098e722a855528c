import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readFiles, REPOSITORY, createTempDirectory } from '../../helpers/temp-directory.js';
import { runNode } from '../../helpers/process.js';

// The two *-paths.ts fixtures are openapi-typescript 7.13's output for shop.yaml, without and with
// --read-write-markers. That tool needs TypeScript 5, so it is not installed here.
test('types from openapi-typescript reject invalid routes and bodies, and accept valid ones', async () => {
  const files = readFiles(join(import.meta.dirname, 'fixtures'));
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'nodenext',
    target: 'esnext',
    types: ['node'],
  };
  const cwd = createTempDirectory({
    ...files,
    'package.json': { type: 'module' },
    'tsconfig.json': { compilerOptions, files: ['typed-usage.ts'] },
  });

  const tsc = join(REPOSITORY, 'node_modules/typescript/bin/tsc');
  const { stdout } = await runNode([tsc, '--pretty', 'false'], { cwd });

  const lines = files['typed-usage.ts'].split('\n');
  const errors = [...stdout.matchAll(/^(?:typed-usage\.ts\((\d+),)?.*error TS.*/gm)];
  const rejectedLines = new Set(errors.map(([match, line]) => lines[Number(line) - 1] ?? match));
  expect([...rejectedLines]).toEqual(lines.filter((line) => line.endsWith('// type error')));
  expect(stdout).toContain('"GET /orders/{id}"');
});
