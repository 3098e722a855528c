import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { createWorkDirectory } from '../support/work-directory.mjs';
import { createRouteTable, toMapping } from '../support/route-table.mjs';
import { startServer } from '../support/servers.mjs';
import { measureAlternately, measureDuration } from '../support/timing.mjs';

const agent = new Agent({ keepAlive: true });

async function sendRequest(base, method, path, body) {
  const response = await new Promise((resolve, reject) => {
    const headers = { 'content-type': 'application/json' };
    request(base + path, { method, agent, headers }, resolve)
      .on('error', reject)
      .end(body);
  });
  const responseBody = await text(response);
  if (response.statusCode >= 300) throw new Error(`${method} ${path} returned ${responseBody}`);
  return responseBody;
}

/** What a WireMock client does for one test. */
async function runClientTest(url, index) {
  const mapping = { request: { url: `/test/${index}` }, response: { body: `response ${index}` } };
  await sendRequest(url, 'POST', '/__admin/reset');
  await sendRequest(url, 'POST', '/__admin/mappings', JSON.stringify(mapping));
  if ((await sendRequest(url, 'GET', `/test/${index}`)) !== `response ${index}`)
    throw new Error('Unexpected response body.');
}

async function runFiftyTests(url) {
  for (let index = 0; index < 50; index++) await runClientTest(url, index);
}

async function importAndList(url, body) {
  await sendRequest(url, 'DELETE', '/__admin/mappings');
  await sendRequest(url, 'POST', '/__admin/mappings/import', body);
  const { mappings } = JSON.parse(await sendRequest(url, 'GET', '/__admin/mappings'));
  if (mappings.length !== 1000) throw new Error('Mappings are missing.');
}

/** Untimed rounds come first, so that the JVM has compiled what is timed. */
async function measureRow(work, files, run, { quick }) {
  const servers = {};
  for (const name of ['mockwright', 'WireMock'])
    servers[name] = await startServer(name, `${createWorkDirectory(files)}/mocks`, [
      '--disable-request-logging',
    ]);
  const contenders = Object.fromEntries(
    Object.entries(servers).map(([name, { url }]) => [name, () => measureDuration(() => run(url))]),
  );
  await measureAlternately(quick ? 1 : 30, contenders);
  const figures = await measureAlternately(quick ? 1 : 9, contenders);
  for (const server of Object.values(servers)) await server.stop();
  return { work, unit: 'ms', better: 'lower', figures, target: { WireMock: 2 } };
}

export default async function* measure(options) {
  const mappings = createRouteTable(1000).map(toMapping);
  const body = JSON.stringify({ mappings });
  const files = mappings
    .slice(0, 100)
    .map((mapping, index) => [`mocks/mappings/${index}.json`, mapping]);
  yield measureRow(
    'Admin API: reset, stub and call 50 times, 100 mapping files',
    Object.fromEntries(files),
    runFiftyTests,
    options,
  );
  yield measureRow(
    'Admin API: import and list 1,000 mappings',
    { 'mocks/mappings/.keep': '' },
    (url) => importAndList(url, body),
    options,
  );
}
