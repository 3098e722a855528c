import { join } from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY, createTempDirectory } from '../helpers/temp-directory.js';
import { runNode } from '../helpers/process.js';

const USAGE = `
  const mock = setupMock();
  expect(mock).toHaveReceived('POST /a', { json: { id: expect.any(String) }, times: 1 });
  expect(mock).toHaveReceived('GET /a', { headers: { accept: expect.stringContaining('json') } });
  expect(mock).not.toHaveReceivedInOrder(['GET /a', ['GET /b', { query: { page: 2 } }]]);
  expect(mock).toHaveReceived('GET /a', { query: expect.objectContaining({ page: 2 }) });
  expect(mock).toHaveUsedAllStubs();
  // @ts-expect-error
  expect(mock).toHaveReceived('GET /a', { tims: 1 });
  // @ts-expect-error
  expect(mock).toHaveReceivedInOrder('GET /a');`;

test("the matchers are typed for Vitest, Jest's globals and @jest/globals", async () => {
  const cwd = createTempDirectory({
    'package.json': { type: 'module' },
    'with-vitest.ts': `import { setupMock } from 'mockwright/vitest'; import { expect } from 'vitest';${USAGE}`,
    'with-globals.cts': `import { setupMock } from 'mockwright/jest';${USAGE}`,
    'with-imports.ts': `import { setupMock } from 'mockwright/jest'; import { expect } from '@jest/globals';${USAGE}`,
    'tsconfig.json': {
      compilerOptions: {
        strict: true,
        noEmit: true,
        skipLibCheck: true,
        module: 'nodenext',
        types: ['node', 'jest'],
      },
    },
  });
  const result = await runNode([join(REPOSITORY, 'node_modules/typescript/bin/tsc')], { cwd });
  expect(result).toMatchObject({ stdout: '', code: 0 });
});
