import { createWorkDirectory } from '../support/work-directory.mjs';
import { assertResponse, measureUnderLoad } from '../support/load.mjs';
import { createRouteTable, toMapping } from '../support/route-table.mjs';
import { startServer } from '../support/servers.mjs';
import { measureAlternately } from '../support/timing.mjs';

const ALL_SERVERS = ['floor', 'mockwright', 'WireMock', 'Mockttp', 'Mockoon'];

function createRoot(routes, { fileEach = false } = {}) {
  const mappings = routes.map(toMapping);
  const files = fileEach
    ? mappings.map((mapping, index) => [`mocks/mappings/${index}.json`, mapping])
    : [['mocks/mappings/all.json', { mappings }]];
  return `${createWorkDirectory({ 'mocks/routes.json': routes, ...Object.fromEntries(files) })}/mocks`;
}

async function measureFirstResponse(name, root, request) {
  const server = await startServer(name, root);
  await assertResponse(server.url, request);
  const milliseconds = performance.now() - server.startedAt;
  await server.stop();
  return milliseconds;
}

async function measureStartup(size, layout, target, { quick }) {
  const routes = createRouteTable(size);
  const root = createRoot(routes, layout);
  const names = layout.fileEach ? ['mockwright', 'WireMock'] : ALL_SERVERS;
  const contenders = names.map((name) => [
    name,
    () => measureFirstResponse(name, root, routes.at(-1)),
  ]);
  const files = layout.fileEach ? ' in a file each' : '';
  return {
    work: `Process start to first response, ${size.toLocaleString('en')} mappings${files}`,
    unit: 'ms',
    better: 'lower',
    figures: await measureAlternately(quick ? 1 : 7, Object.fromEntries(contenders)),
    target,
  };
}

async function* measureLoad(size, names, target, options) {
  const routes = createRouteTable(size);
  const { rate, peakMegabytes } = await measureUnderLoad(
    names,
    createRoot(routes),
    routes,
    options,
  );
  const table = `${size.toLocaleString('en')} mappings`;
  yield { work: `Serving ${table}`, unit: 'requests/s', better: 'higher', figures: rate, target };
  if (size !== 1000) return;
  yield {
    work: `Peak memory under load, ${table}`,
    unit: 'MB',
    better: 'lower',
    figures: peakMegabytes,
    target: { bestPeer: 2 },
  };
}

export default async function* measure(options) {
  yield measureStartup(12, {}, { bestPeer: 6 }, options);
  yield measureStartup(1000, {}, { bestPeer: 5 }, options);
  yield measureStartup(1000, { fileEach: true }, { bestPeer: 5 }, options);
  yield* measureLoad(12, ALL_SERVERS, { floor: 0.8 }, options);
  yield* measureLoad(1000, ALL_SERVERS, { floor: 0.8, WireMock: 10 }, options);
  yield* measureLoad(10_000, ALL_SERVERS.slice(0, 3), { floor: 0.75, WireMock: 80 }, options);
}
