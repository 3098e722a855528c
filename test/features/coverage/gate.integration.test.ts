import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readFiles, createTempDirectory, writeFiles } from '../../helpers/temp-directory.js';
import { runCli, runNode } from '../../helpers/process.js';
import { runTests, RUNNER_SCRIPTS, RUNNERS } from '../../helpers/runners.js';
import { createGatedProject, EMPTY_RUN_ID_ENV } from './gated-project.js';
import { findOperation, listRoutesWith } from './shop.js';

const SHARD_DIRECTORY = '.mockwright/coverage/shards';
const SHORTFALL_PATTERN =
  /FAIL exercised is 75%, below the required 100%.*\n {2}- GET \/pets\/mine\n/;

describe.each(RUNNERS)('in %s', (runner) => {
  const cwd = createGatedProject(runner);
  const readReport = (name: string) =>
    JSON.parse(readFileSync(join(cwd, '.mockwright/coverage', name, 'coverage.json'), 'utf8'));
  const runMerge = (directory: string, args: string[] = [], options = {}) =>
    runCli(['coverage', '--merge', directory, ...args], { cwd, env: EMPTY_RUN_ID_ENV, ...options });
  const runVitest = (args: string[], env: Record<string, string> = EMPTY_RUN_ID_ENV) =>
    runNode([RUNNER_SCRIPTS.vitest, 'run', ...args], { cwd, env });
  let unshardedReport: any;

  test('a run whose tests pass fails when coverage is below a threshold', async () => {
    const flags = runner === 'jest' ? ['--maxWorkers=2', '--forceExit'] : [];
    const { code, output, tests } = await runTests(runner, cwd, flags);
    unshardedReport = readReport('shop');

    expect(Object.values(tests).map(({ status }) => status)).toEqual(Array(3).fill('passed'));
    expect(code).toBe(1);
    expect(output).toMatch(SHORTFALL_PATTERN);
    expect(output).toMatch(
      /FAIL drift is 1.*\n {2}- GET \/v2\/toys {2}\(stub\(\) at second\.test\.js:\d/,
    );
    expect(output.includes('Team teardown ran.')).toBe(runner === 'jest');
    expect(findOperation(unshardedReport, 'POST /pets').mappedBy).toEqual(['stub']);
    expect(findOperation(unshardedReport, 'GET /pets/{petId}').tests).toEqual([
      { file: 'second.test.js', name: 'a file-local mock > gets a 404' },
    ]);
    expect(readReport('stock')).toMatchObject({
      shortfalls: [],
      summary: { exercised: { percent: 100 } },
    });
    expect(output).not.toContain('mail');
  });

  test('a local filtered run reports without failing, and counts no failed test or previous run', async () => {
    const filtered = await runTests(runner, cwd, ['first']);
    const failing = await runTests(runner, cwd, ['first'], {
      FORCE_FAILURE: '1',
      TF_BUILD: 'True',
    });

    expect(filtered.code).toBe(0);
    expect(filtered.output).toMatch(/exercised +50%[^]*thresholds are not enforced/);
    expect(failing.output).toContain('FAIL exercised is 25%');
    expect(failing.output).not.toContain('thresholds are not enforced');
    expect(listRoutesWith(readReport('shop'), 'exercised')).toEqual(['GET /pets']);
    expect(listRoutesWith(readReport('shop'), 'mapped')).toContain('POST /pets');
  });

  describe('with --shard', () => {
    let exitCodes: unknown[];
    beforeAll(async () => {
      const env = { ...EMPTY_RUN_ID_ENV, CI: 'true' };
      writeFiles(cwd, { [`${SHARD_DIRECTORY}/shard-3-of-3.json`]: 'left by a previous run' });
      const shards = ['1/2', '2/2'].map((shard) =>
        runner === 'jest'
          ? runTests(runner, cwd, [`--shard=${shard}`], env)
          : runVitest([`--shard=${shard}`, '--reporter=blob'], env),
      );
      exitCodes = (await Promise.all(shards)).map(({ code }) => code);
    });

    test('each shard passes, and the merge fails like the unsharded run', async () => {
      const { code, stdout } = await runMerge('.mockwright');

      expect(exitCodes).toEqual([0, 0]);
      expect(code).toBe(1);
      expect(stdout).toMatch(SHORTFALL_PATTERN);
      expect(readReport('shop')).toEqual(unshardedReport);
    });

    if (runner === 'vitest')
      test('--merge-reports fails like the unsharded run, and when a blob report is missing', async () => {
        rmSync(join(cwd, '.mockwright/coverage/shop'), { recursive: true });
        const complete = await runVitest(['--merge-reports']);
        rmSync(join(cwd, '.vitest/blob/blob-2-2.json'));
        const incomplete = await runVitest(['--merge-reports']);

        expect(complete).toMatchObject({
          code: 1,
          stderr: expect.stringMatching(SHORTFALL_PATTERN),
        });
        expect(readReport('shop')).toEqual(unshardedReport);
        expect(incomplete).toMatchObject({
          code: 1,
          stderr: expect.stringContaining('Shard 2/2 is missing'),
        });
      });

    test('a job with no checkout merges artifacts, and fails when one is missing', async () => {
      const jobDirectory = createTempDirectory();
      cpSync(join(cwd, SHARD_DIRECTORY), join(jobDirectory, 'artifacts/a'), { recursive: true });
      const flags = [
        '--min-exercised',
        '75',
        '--min-responses',
        '40',
        '--max-drift',
        '1',
        '--json',
      ];
      const complete = await runMerge('artifacts', flags, { cwd: jobDirectory });
      rmSync(join(jobDirectory, 'artifacts/a/shard-2-of-2.json'));
      const incomplete = await runMerge('artifacts', flags, { cwd: jobDirectory });

      expect(complete.code).toBe(0);
      expect(Object.keys(JSON.parse(complete.stdout).mocks)).toEqual(['shop', 'stock']);
      expect(readFiles(join(jobDirectory, '.mockwright'))).toHaveProperty(['coverage/summary.md']);
      expect(incomplete).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('Shard 2/2 is missing'),
      });
    });

    test('rejects shards whose input files have changed', async () => {
      writeFiles(cwd, { 'second.test.js': '' });

      expect(await runMerge(SHARD_DIRECTORY)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('second.test.js has changed since the shards ran'),
      });
    });
  });
});
