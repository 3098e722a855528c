import { readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import {
  callAdminApi,
  MAPPING_ID,
  createMapping,
  getBodyOrStatus,
} from '../interfaces/admin/admin-client.js';
import { createTempRoot, writeFiles } from '../helpers/temp-directory.js';
import { sendRawRequest } from '../helpers/http.js';
import { CLI, runCli, startServeCommand, startNode } from '../helpers/process.js';

const waitUntil = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

describe('a running serve', () => {
  const root = createTempRoot({
    'mappings/a.json': createMapping('/a', 'a'),
    'mappings/gone.json': createMapping('/gone', 'gone', { id: MAPPING_ID }),
    'mappings/door.json': createMapping('/door', 'open', {
      scenarioName: 'door',
      requiredScenarioState: 'open',
    }),
    'mappings/java.json': { request: { url: '/java' }, response: { transformers: ['mine'] } },
    'scenarios/stock/scenario.properties': 'http.port=0',
    'scenarios/stock/mappings/a.json': createMapping('/a', 'stock'),
  });
  let server: Awaited<ReturnType<typeof startServeCommand>>;
  const waitForResponse = (url: string, expected: unknown) =>
    waitUntil(async () => expect(await getBodyOrStatus(server.url, url)).toBe(expected));
  const waitForLog = (text: string | RegExp) =>
    waitUntil(() => expect(server.output.stderr).toMatch(text));
  beforeAll(async () => {
    server = await startServeCommand([], { cwd: join(root, '..') });
  });
  afterAll(() => server.stop());

  test('logs each request with its mapping, and explains an unmatched request with its secrets masked', async () => {
    await getBodyOrStatus(server.url, '/a');
    await getBodyOrStatus(server.url, '/a?token=hunter2');
    await waitForLog(/^\d\d:\d\d:\d\d 200 GET \/a {2}mocks\/mappings\/a\.json:1$/m);
    await waitForLog(/404 GET \/a\?token=\[masked\] {2}no mapping\n +No mapping matches/);
    const headers = { 'content-type': 'application/x-www-form-urlencoded' };
    await sendRawRequest(server.url, {
      method: 'POST',
      url: '/in',
      headers,
      body: '{"password":"hunter2"}',
    });
    await waitForLog("mock.stub('POST /in'");
    expect(server.output.stderr).not.toContain('hunter2');
  });

  test('warns of an unsupported mapping, and serves the others', async () => {
    await waitForLog(/WARN mocks\/mappings\/java\.json:7: .*"mine"/);
    await waitForResponse('/java', 500);
  });

  test('serves a scenario on a dedicated port, where the admin API manages only that scenario', async () => {
    const scenarioUrl = /(http\S+) +scenario "stock"/.exec(server.output.stdout)![1];
    await callAdminApi(scenarioUrl, 'POST /mappings', createMapping('/scoped', 'scoped'));
    await callAdminApi(server.url, 'POST /mappings', createMapping('/main', 'main'));
    expect([
      await getBodyOrStatus(scenarioUrl, '/a'),
      await getBodyOrStatus(scenarioUrl, '/scoped'),
    ]).toEqual(['stock', 'scoped']);
    expect(await getBodyOrStatus(server.url, '/scoped')).toBe(404);
    expect((await callAdminApi(scenarioUrl, 'POST /requests/count', {})).json.count).toBe(2);
    await callAdminApi(scenarioUrl, 'POST /reset');
    expect([
      await getBodyOrStatus(scenarioUrl, '/scoped'),
      await getBodyOrStatus(server.url, '/main'),
    ]).toEqual([404, 'main']);
    writeFiles(root, { 'scenarios/stock/mappings/a.json': createMapping('/a', 'restocked') });
    await waitUntil(async () => expect(await getBodyOrStatus(scenarioUrl, '/a')).toBe('restocked'));
  });

  test('reloads files, and keeps the stubs, deletions and states made through the API', async () => {
    await callAdminApi(server.url, 'POST /mappings', createMapping('/api', 'from the API'));
    await callAdminApi(server.url, `DELETE /mappings/${MAPPING_ID}`);
    await callAdminApi(server.url, 'PUT /scenarios/door/state', { state: 'open' });
    writeFiles(root, {
      'mappings/gone.json': createMapping('/gone', 'edited', { id: MAPPING_ID }),
      'mappings/new/api.json': createMapping('/api', 'from a file'),
      'mappings/a.json': createMapping('/a', 'edited'),
    });
    await waitForResponse('/a', 'edited');
    await waitForResponse('/api', 'from the API');
    await waitForResponse('/gone', 404);
    await waitForResponse('/door', 'open');
    await waitForLog('Reloaded mocks/mappings/');
  });

  test('reports a partially written file, and serves its last valid mapping', async () => {
    writeFiles(root, { 'mappings/new/half.json': createMapping('/half', 'complete') });
    await waitForResponse('/half', 'complete');
    writeFiles(root, { 'mappings/new/half.json': '{\n  "request": {' });
    await waitForLog(
      /WARN mocks\/mappings\/new\/half\.json:2:.*The last good mappings keep serving/,
    );
    await waitForResponse('/half', 'complete');
    rmSync(join(root, 'mappings/new/half.json'));
    await waitForResponse('/half', 404);
  });

  test('watches a mappings directory that is replaced', async () => {
    writeFiles(root, { 'next/a.json': createMapping('/a', 'replaced') });
    rmSync(join(root, 'mappings'), { recursive: true });
    renameSync(join(root, 'next'), join(root, 'mappings'));
    await waitForResponse('/a', 'replaced');
    writeFiles(root, { 'mappings/a.json': createMapping('/a', 'again') });
    await waitForResponse('/a', 'again');
  });

  test('warns that a changed properties file needs a restart', async () => {
    writeFiles(root, { 'trafficparrot.properties': '' });
    await waitForLog('trafficparrot.properties has changed. Restart');
  });

  test('stops on a signal with a request in flight, and deletes its discovery record', async () => {
    const listDiscoveryRecords = () => readdirSync(join(root, '../.mockwright/serve'));
    await waitUntil(() => expect(listDiscoveryRecords()).toHaveLength(1));
    const slowMapping = {
      request: { url: '/slow' },
      response: { fixedDelayMilliseconds: 600_000 },
    };
    await callAdminApi(server.url, 'POST /mappings', slowMapping);
    const pending = getBodyOrStatus(server.url, '/slow').catch(() => 'aborted');
    await waitUntil(async () =>
      expect(
        (await callAdminApi(server.url, 'POST /requests/count', { url: '/slow' })).json.count,
      ).toBe(1),
    );
    server.child.kill('SIGINT');
    expect((await server.exited).code).toBe(0);
    expect(await pending).toBe('aborted');
    expect(listDiscoveryRecords()).toEqual([]);
  });
});

test("accepts WireMock's flags, and exits on POST /__admin/shutdown", async () => {
  const root = createTempRoot({
    'mappings/a.json': createMapping('/a', "{{systemValue key='SHOP_NAME'}}"),
  });
  await using upstream = await startMock({ mappings: [createMapping('/other', 'upstream')] });
  const server = await startServeCommand(
    [
      '--root-dir',
      root,
      '--bind-address',
      '127.0.0.1',
      '--proxy-all',
      upstream.url,
      '--global-response-templating',
      '--enable-stub-cors',
      '--verbose',
      '--disable-banner',
      '--max-request-journal-entries=2',
      '--permitted-system-keys=shop_.*',
    ],
    { env: { SHOP_NAME: 'north' } },
  );
  const origin = 'https://page.example';
  const { headers, bytes } = await sendRawRequest(server.url, { url: '/a', headers: { origin } });
  expect([bytes.toString(), headers['access-control-allow-origin']]).toEqual(['north', origin]);
  expect(await getBodyOrStatus(server.url, '/other')).toBe('upstream');
  await getBodyOrStatus(server.url, '/a');
  expect((await callAdminApi(server.url, 'POST /requests/count', {})).json.count).toBe(2);
  await callAdminApi(server.url, 'POST /shutdown');
  expect(await server.exited).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`origin: ${origin}`),
  });
});

test('--no-request-journal responds as WireMock does, and the log summarizes requests over its rate limit', async () => {
  const root = createTempRoot({ 'mappings/a.json': createMapping('/a', 'a') });
  const server = await startServeCommand(['--root', root, '--no-request-journal']);
  const startTime = performance.now();
  await Promise.all(Array.from({ length: 150 }, () => getBodyOrStatus(server.url, '/a')));
  const seconds = Math.ceil((performance.now() - startTime) / 1000);
  expect((await callAdminApi(server.url, 'POST /requests/count', {})).json).toEqual({
    count: -1,
    requestJournalDisabled: true,
  });
  expect((await callAdminApi(server.url, 'GET /requests')).error).toContain('is disabled');
  const { stderr } = await server.stop();
  const loggedCount = stderr.match(/ 200 GET /g)!.length;
  const summarizedCount = [...stderr.matchAll(/and (\d+) more/g)].reduce(
    (sum, [, count]) => sum + Number(count),
    0,
  );
  expect(loggedCount).toBeLessThanOrEqual(100 * seconds);
  expect(loggedCount + summarizedCount).toBe(150);
});

test('a flag overrides an environment variable, which overrides the properties file', async () => {
  await using portOwner = await startMock();
  const { port } = new URL(portOwner.url);
  const root = createTempRoot({
    'trafficparrot.properties': `trafficparrot.virtualservice.http.port=${port}\r\ntrafficparrot.gui.http.port=0\r\n`,
    'scenarios/flag/mappings/a.json': createMapping('/a', 'flag'),
  });
  expect(await runCli(['serve', '--root', root])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`Cannot listen on port ${port} of 127.0.0.1: it is in use`),
  });
  const env = { MOCKWRIGHT_ROOT: root, MOCKWRIGHT_PORT: '0', MOCKWRIGHT_SCENARIO: 'default' };
  const { child, output, exited } = startNode([CLI, 'serve', '--scenario', 'flag', '--quiet'], {
    env,
  });
  await waitUntil(() => expect(output.stdout).toMatch(/^MCP/m));
  expect(await getBodyOrStatus(/^Mock +(\S+)/.exec(output.stdout)![1], '/a')).toBe('flag');
  child.kill('SIGTERM');
  expect(await exited).toMatchObject({ code: 0, stderr: '' });
});
