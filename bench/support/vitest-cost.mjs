import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { createWorkDirectory } from './work-directory.mjs';
import { computeMedian, sampleAlternately, measureDuration } from './timing.mjs';

export const VITEST = join(
  dirname(createRequire(import.meta.url).resolve('vitest/package.json')),
  'vitest.mjs',
);

const STUBBED_FETCH = {
  setUp: `const base = () => 'http://api.test';
let responseBody;
globalThis.fetch = async () => Response.json(responseBody);`,
  stub: 'responseBody = { id };',
};

function createProject({ setUp, stub, files }, fileCount) {
  const source = `import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
${setUp}
test.each([1, 2, 3, 4, 5])('user %d', async (id) => {
  ${stub}
  expect(await (await fetch(base() + '/users/' + id)).json()).toEqual({ id });
});`;
  const tests = Array.from({ length: fileCount }, (_unused, index) => [`${index}.test.js`, source]);
  return createWorkDirectory({
    'vitest.config.mjs': 'export default {};',
    ...files,
    ...Object.fromEntries(tests),
  });
}

/**
 * The milliseconds that each contender adds to a Vitest file of five tests, over a stubbed `fetch`.
 * `setUp` is code that defines `base()`, `stub` makes `GET /users/${id}` return `{ id }`, and
 * `files` are added to the project.
 */
export async function measureCostPerFile(contenders, { quick }) {
  const fileCount = quick ? 2 : 20;
  const runs = Object.entries({ baseline: STUBBED_FETCH, ...contenders }).map(([name, parts]) => {
    const cwd = createProject(parts, fileCount);
    const args = [VITEST, 'run', '--maxWorkers=1'];
    return [
      name,
      () => measureDuration(() => promisify(execFile)(process.execPath, args, { cwd })),
    ];
  });
  const { baseline, ...totals } = await sampleAlternately(quick ? 1 : 7, Object.fromEntries(runs));
  // The machine drifts by more than is measured, so each run is set against its own round's baseline.
  const computeAddedTime = (times) =>
    computeMedian(times.map((time, round) => time - baseline[round])) / fileCount;
  return Object.fromEntries(
    Object.entries(totals).map(([name, times]) => [name, computeAddedTime(times)]),
  );
}
