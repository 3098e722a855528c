import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readLatestFindings } from '../../../src/features/faults/latest-findings.js';
import { runCli } from '../../helpers/process.js';
import { createProject, runTests } from '../../helpers/runners.js';
import { writeFiles } from '../../helpers/temp-directory.js';
import {
  createAppFile,
  createPresetProject,
  createTestFile,
  createUserApi,
  runFaults,
} from './projects.js';

const SAVE_APP = `export async function save(url, send = fetch) {
  await send(url, { method: 'PUT' });
}`;

describe.concurrent('mockwright faults', { timeout: 300_000 }, () => {
  test('works with no preset, on each transport, and leaves out the unreliable tests', async () => {
    const project = createProject({
      'app.js': SAVE_APP,
      'transports.test.js': createTestFile(
        'vitest',
        `beforeEach(() => void mock.stub('PUT /**').reply(204));
        test('socket', () => app.save(mock.url + '/socket/7'));
        test('mock.fetch', () => app.save('/in-process', mock.fetch));
        test('intercept', () => app.save('https://api.test/intercepted'));
        let hasEarlierTestRun = false;
        test('earlier', () => void (hasEarlierTestRun = true));
        test('dependent', async () => {
          await app.save(mock.url + '/dependent');
          expect(hasEarlierTestRun).toBe(true);
        });
        test('failing', () => app.save(mock.url + '/failing').then(() => expect(1).toBe(2)));
        test('flaky', async () => {
          const fs = require('node:fs');
          fs.appendFileSync('count.txt', '.');
          await app.save(mock.url + '/flaky');
          expect(fs.readFileSync('count.txt').length % 2).toBe(1);
        });`,
        "{ intercept: 'https://api.test' }",
      ),
      'fixtures.test.js': `import { mockFixtures } from 'mockwright/vitest';
        import { save } from './app.js';
        const it = test.extend(mockFixtures());
        it.concurrent.for(['left', 'right'])('%s', async (name, { mock }) => {
          mock.stub('PUT /' + name).reply(204);
          await save(mock.url + '/' + name);
        });`,
      'registry.test.js': createTestFile(
        'vitest',
        `if (globalThis.isRegistered) throw new Error('Already registered');
        globalThis.isRegistered = true;
        test('new worker', () => (mock.stub('PUT /registry').reply(204), app.save(mock.url + '/registry')));`,
        '{}',
      ),
      'broken.test.js': "import './missing.js';",
    });

    const { report, summaries } = await runFaults(project, ['--max-runs', '8']);

    expect(summaries).toEqual(
      ['in-process', 'intercepted', 'left', 'registry', 'right', 'socket/{id}'].map(
        (path) => `ignored-error: PUT /${path}, 500`,
      ),
    );
    expect(
      report.excludedTests.map(({ file, test, reason }: any) => [test ?? file, reason]),
    ).toEqual([
      ['broken.test.js', expect.stringMatching(/did not run.*missing\.js/)],
      ['failing', 'It fails with no variant: expected 1 to be 2 // Object.is equality'],
      ['flaky', expect.stringContaining('flaky')],
      ['dependent', expect.stringContaining('needs an earlier test')],
    ]);
    expect(report.runCount).toBe(8);
    expect(report.notTried.flatMap(({ variants }: any) => variants)).toHaveLength(6 * 4 - 8);
  });

  test('fails on new findings only, and reports them on the coverage page', async () => {
    const app = (expression: string) => `export async function getCity() {
      const user = await (await fetch(process.env.API_URL + '/user')).json();
      return ${expression};
    }`;
    const project = createPresetProject(
      'vitest',
      { coverage: { mapped: 100 } },
      {
        ...createUserApi(['user']),
        'app.js': app('user.address.city'),
        'app.test.js': createTestFile(
          'vitest',
          "test('<b>city</b>', async () => expect(await app.getCity()).toBe('London'));",
        ),
      },
    );
    const readFile = (name: string) => readFileSync(join(project, name), 'utf8');
    await runTests('vitest', project);

    const first = await runCli(['faults', '--max-findings', '1'], { cwd: project });
    expect(first.code).toBe(0);
    expect(first.stderr).toContain('Running the variants: 0 of 6');
    expect(first.stdout).toBe(`crash  GET /user
  TypeError: Cannot read properties of undefined (reading 'city')
  variant  address absent
  test     app.test.js > <b>city</b>
  at       app.js:3
  stub     mock.stub('GET /user').reply(200, { name: 'Ada' });

1 finding in 6 runs of 1 test and 1 operation.
`);
    expect(readFile('.mockwright/faults/summary.md')).toContain('\\<b\\>city');
    const page = readFile('.mockwright/coverage/index.html');
    expect(page).toMatch(/<section id="faults">.*&#60;b&#62;city/s);
    const { findings } = readLatestFindings(join(project, 'mocks'))!;
    expect(findings).toMatchObject([{ kind: 'crash', file: 'app.test.js', location: 'app.js:3' }]);

    writeFiles(project, { 'app.js': `\n\n${app('user.address.city')}` });
    const updated = await runFaults(project, ['--update-baseline']);
    expect(updated.code).toBe(0);
    expect(updated.report.knownFindings).toEqual([{ ...findings[0], location: 'app.js:5' }]);
    expect(JSON.parse(readFile('mockwright.faults.json')).findings).toHaveLength(1);

    writeFiles(project, { 'app.js': app('user.address?.city') });
    expect((await runFaults(project, ['--max-runs', '1'])).report.fixedFindings).toEqual([]);
    expect((await runFaults(project)).report.fixedFindings).toMatchObject([
      { id: findings[0]?.id },
    ]);
    await runTests('vitest', project);
    expect(
      readFile('.mockwright/coverage/index.html').match(/No findings in 6 runs/g),
    ).toHaveLength(1);
  });

  test('reports only the retry without a key in the Stripe and OpenAI SDKs', async () => {
    const project = createPresetProject(
      'vitest',
      {},
      {
        'mocks/mappings/sdk.json': {
          mappings: ['/v1/customers', '/v1/chat/completions'].map((urlPath) => ({
            request: { method: 'POST', urlPath },
            response: { headers: { 'Content-Type': 'application/json' }, jsonBody: { id: 'one' } },
          })),
        },
        'app.js': createAppFile(
          'vitest',
          `
const Stripe = require('stripe');
const { OpenAI } = require('openai');
export async function createCustomer() {
  const { hostname: host, port } = new URL(process.env.API_URL);
  const stripe = new Stripe('test-key', { host, port, protocol: 'http', maxNetworkRetries: 1 });
  return (await stripe.customers.create({ name: 'Ada' })).id;
}
export async function complete() {
  const openai = new OpenAI({ baseURL: process.env.API_URL + '/v1', apiKey: 'test-key', maxRetries: 1 });
  return (await openai.chat.completions.create({ model: 'small', messages: [] })).id;
}`,
        ),
        'app.test.js': createTestFile(
          'vitest',
          `test('stripe', async () => expect(await app.createCustomer()).toBe('one'));
          test('openai', async () => expect(await app.complete()).toBe('one'));`,
        ),
      },
    );

    const { report, summaries } = await runFaults(project);

    expect(summaries).toEqual(['duplicate-write: POST /v1/chat/completions, connection reset']);
    expect(report).toMatchObject({ runCount: 10, excludedTests: [], notTried: [] });
  });

  test('exits with 2 if it can check nothing', async () => {
    const project = createProject({ 'sum.test.js': "test('sum', () => expect(1 + 1).toBe(2));" });

    const noMock = await runCli(['faults'], { cwd: project });
    const badArgument = await runCli(['faults', '--', '--config', 'missing.mjs'], { cwd: project });

    expect(noMock).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Nothing was checked'),
    });
    expect(badArgument).toMatchObject({ code: 2, stderr: expect.stringContaining('missing.mjs') });
  });
});
