import { join } from 'node:path';
import { createRouteTable, toMapping } from '../support/route-table.mjs';
import { findFreePort, startServer } from '../support/servers.mjs';
import { computeMedian, measureDuration } from '../support/timing.mjs';
import { createWorkDirectory } from '../support/work-directory.mjs';

const ROUTE_COUNT = 50;
const ROUND_COUNT = 9;

/** The rows show how each call of the page grows with the journal. */
export default async function* measure({ quick }) {
  for (const entryCount of [1000, quick ? 2000 : 10_000]) yield* measureCalls(entryCount);
}

async function* measureCalls(entryCount) {
  const routes = createRouteTable(ROUTE_COUNT);
  const files = { 'mocks/mappings/all.json': { mappings: routes.map(toMapping) } };
  const port = await findFreePort();
  const flags = [`--management-port=${port}`, '--quiet', '--no-watch'];
  const server = await startServer('mockwright', join(createWorkDirectory(files), 'mocks'), flags);
  const callInspector = async (name, input) => {
    const response = await fetch(`http://127.0.0.1:${port}/__inspector/api/${name}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(input),
    });
    if (!response.ok) throw new Error(`${name} failed: ${await response.text()}`);
    return response.json();
  };
  const createRow = (work, milliseconds) => ({
    work: `Inspector: ${work}, ${entryCount.toLocaleString('en')} requests`,
    unit: 'ms',
    better: 'lower',
    figures: { mockwright: milliseconds },
  });
  try {
    await callInspector('listTraffic', {});
    const sendRequest = async ({ method, url, body }) => {
      const headers = { 'x-request-id': crypto.randomUUID() };
      await (await fetch(server.url + url, { method, headers, body })).arrayBuffer();
    };
    for (let count = 0; count < entryCount; count += ROUTE_COUNT)
      await Promise.all(routes.map(sendRequest));
    let traffic;
    const firstDuration = await measureDuration(async () => {
      traffic = await callInspector('listTraffic', {});
    });
    if (traffic.rows.length !== entryCount) throw new Error('The list omits some requests.');
    yield createRow('the first list', firstDuration);
    for (const [work, name, input] of [
      ['a poll with no change', 'listTraffic', { after: traffic.cursor }],
      ['the details of a request', 'getEntry', { id: traffic.rows[0].id }],
    ]) {
      const durations = [];
      for (let round = 0; round < ROUND_COUNT; round++)
        durations.push(await measureDuration(() => callInspector(name, input)));
      yield createRow(work, computeMedian(durations));
    }
  } finally {
    await server.stop();
  }
}
