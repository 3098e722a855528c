import { join } from 'node:path';
import { createWorkDirectory } from '../support/work-directory.mjs';
import { createRouteTable, toMapping } from '../support/route-table.mjs';
import { findFreePort, startServer } from '../support/servers.mjs';
import { computeMedian, measureDuration } from '../support/timing.mjs';

const IN_PARALLEL = 50;
const LAYOUTS = {
  'a file each': (mappings) =>
    Object.fromEntries(mappings.map((mapping, index) => [`mocks/mappings/${index}.json`, mapping])),
  'one file': (mappings) => ({ 'mocks/mappings/all.json': { mappings } }),
};

/** No peer has these tools, so the rows show how each grows from a small mock to a large one. */
export default async function* measure({ quick }) {
  for (const size of [10, quick ? 1000 : 10_000]) {
    for (const layout of Object.keys(LAYOUTS)) yield* measureTools(size, layout, quick ? 1 : 5);
  }
}

async function* measureTools(size, layout, rounds) {
  const routes = createRouteTable(size);
  const files = { ...LAYOUTS[layout](routes.map(toMapping)), 'mocks/__files/body.json': routes[0] };
  const port = await findFreePort();
  const flags = [`--management-port=${port}`, '--quiet', '--no-watch'];
  const server = await startServer('mockwright', join(createWorkDirectory(files), 'mocks'), flags);
  try {
    await fillJournal(server.url, routes);
    const call = (name, args) => callTool(`http://127.0.0.1:${port}/mcp`, name, args);
    const { total, mappings } = await call('list_mappings', {});
    const { matchedCount } = await call('verify_mapping_matches', {});
    if (total !== size || matchedCount !== size) throw new Error('The tools miss some routes.');
    for (const [name, createArguments] of Object.entries(createToolCalls(mappings, layout))) {
      const times = [];
      for (let round = 0; round < rounds; round++)
        times.push(await measureDuration(() => call(name, createArguments(round))));
      yield {
        work: `MCP ${name}, ${size.toLocaleString('en')} mappings (${layout}) and requests`,
        unit: 'ms',
        better: 'lower',
        figures: { mockwright: computeMedian(times) },
      };
    }
  } finally {
    await server.stop();
  }
}

/** Each tool's arguments for a round. Only an edit depends on how the files are laid out. */
function createToolCalls(mappings, layout) {
  const mapping = (round) => ({ request: { url: `/new${round}` }, response: { body: 'new' } });
  const edits = {
    update_mapping: (round) => ({ id: mappings[round].id, mapping: mapping(round), dryRun: false }),
    delete_mapping: (round) => ({ id: mappings[round].id, dryRun: false }),
  };
  if (layout === 'one file') return edits;
  return {
    list_mappings: () => ({}),
    get_mapping: (round) => ({ id: mappings[round].id }),
    get_body_file: () => ({ name: 'body.json' }),
    list_received_requests: () => ({ limit: mappings.length }),
    list_scenarios: () => ({}),
    select_scenario: () => ({ name: 'default' }),
    verify_mapping_matches: () => ({}),
    create_mapping: (round) => ({ mapping: mapping(round), dryRun: false }),
    ...edits,
  };
}

async function fillJournal(base, routes) {
  const send = async ({ method, url, body }) => (await fetch(base + url, { method, body })).text();
  for (let start = 0; start < routes.length; start += IN_PARALLEL)
    await Promise.all(routes.slice(start, start + IN_PARALLEL).map(send));
}

async function callTool(url, name, args) {
  const params = { name, arguments: args };
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
  });
  const { content, isError } = (await response.json()).result;
  if (isError) throw new Error(`${name} failed: ${content[0].text}`);
  return JSON.parse(content[0].text);
}
