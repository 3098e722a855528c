import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { computeMedian, measureAlternately } from '../support/timing.mjs';
import { BENCH_DIRECTORY, createWorkDirectory } from '../support/work-directory.mjs';

const PROJECT_DIRECTORY = join(BENCH_DIRECTORY, 'playwright');
const PLAYWRIGHT = join(BENCH_DIRECTORY, '../node_modules/@playwright/test/cli.js');
const CONTENDERS = ['baseline', 'floor', 'mockwright', '@msw/playwright'];
/** The peer finds Playwright in the repository's own node_modules. */
const INSTALL_ARGS = ['install', '--no-package-lock', '--ignore-scripts', '--omit=peer'];

const runProgram = promisify(execFile);

/** Returns the median milliseconds from the start of one test to the start of the next. */
async function measureTestDuration(contender, pageUrl, testCount) {
  const resultFile = join(createWorkDirectory(), 'start-times');
  await runProgram(process.execPath, [PLAYWRIGHT, 'test'], {
    cwd: PROJECT_DIRECTORY,
    env: {
      ...process.env,
      CONTENDER: contender,
      PAGE_URL: pageUrl,
      RESULT_FILE: resultFile,
      TEST_COUNT: testCount,
    },
  });
  const startTimes = readFileSync(resultFile, 'utf8').trim().split('\n').map(Number);
  return computeMedian(startTimes.slice(1).map((time, index) => time - startTimes[index]));
}

export default async function* measure({ quick }) {
  await runProgram('npm', INSTALL_ARGS, { cwd: PROJECT_DIRECTORY });
  await using server = createServer((_request, response) =>
    response.setHeader('content-type', 'text/html').end('<link rel="icon" href="data:,">'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const pageUrl = `http://127.0.0.1:${server.address().port}`;
  const contenders = CONTENDERS.map((name) => [
    name,
    () => measureTestDuration(name, pageUrl, quick ? 8 : 20),
  ]);
  const { baseline, ...durations } = await measureAlternately(
    quick ? 1 : 3,
    Object.fromEntries(contenders),
  );
  yield {
    work: 'Added to a Playwright test of 20 calls',
    unit: 'ms',
    better: 'lower',
    figures: Object.fromEntries(
      Object.entries(durations).map(([name, duration]) => [name, duration - baseline]),
    ),
    target: { floor: 0.9, '@msw/playwright': 2 },
  };
}
