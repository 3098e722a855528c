import { createWorkDirectory } from '../support/work-directory.mjs';
import { assertResponse, measureUnderLoad } from '../support/load.mjs';
import { createRouteTable, toMapping } from '../support/route-table.mjs';
import { startServer } from '../support/servers.mjs';
import { measureAlternately } from '../support/timing.mjs';

const NAMES = ['mockwright', 'WireMock'];
const TARGET = { WireMock: 2 };
const SIZE = 1000;

const createOrderJson = (index, rest) =>
  JSON.stringify({ order: { id: `o-${index}`, items: [{ sku: `s-${index}`, qty: 2 }] }, ...rest });
const createOrderXml = (index) =>
  `<order><id>o-${index}</id><items><item sku="s-${index}" qty="2"/></items></order>`;

const createPost = (body) => ({ method: 'POST', url: '/orders', body });
const createJsonPost = (index) => createPost(createOrderJson(index));
const createXmlPost = (index) => ({
  ...createPost(createOrderXml(index)),
  headers: { 'Content-Type': 'application/xml' },
});
const createBodyPattern = (pattern) => ({
  method: 'POST',
  urlPath: '/orders',
  bodyPatterns: [pattern],
});
const createOrderIdPattern = (index) =>
  createBodyPattern({ matchesJsonPath: { expression: '$.order.id', equalTo: `o-${index}` } });

/** What the mappings differ by, the pattern of one of them, and a request for it. */
const TABLES = [
  [
    'on one URL that differ by query',
    (index) => ({ urlPath: '/orders', queryParameters: { id: { equalTo: `o-${index}` } } }),
    (index) => ({ url: `/orders?id=o-${index}` }),
  ],
  [
    'on one URL that differ by JSON body',
    (index) => createBodyPattern({ equalToJson: createOrderJson(index) }),
    createJsonPost,
  ],
  [
    'on one URL that differ by JSONPath',
    (index) =>
      createBodyPattern({
        matchesJsonPath: `$.order.items[?(@.sku == 's-${index}' && @.qty > 1)]`,
      }),
    createJsonPost,
  ],
  [
    'on one URL that differ by XPath',
    (index) => createBodyPattern({ matchesXPath: `//item[@sku = 's-${index}']` }),
    createXmlPost,
  ],
  [
    'whose regular expressions have no literal prefix',
    (index) => ({ urlPattern: `.*/things${index}/[0-9]+` }),
    (index) => ({ url: `/api/v2/things${index}/42` }),
  ],
];

function createRoot(mappings) {
  return `${createWorkDirectory({ 'mocks/mappings/all.json': { mappings } })}/mocks`;
}

function createTableRoot(createPattern) {
  return createRoot(
    Array.from({ length: SIZE }, (_item, index) => ({
      request: createPattern(index),
      response: { body: `response ${index}` },
    })),
  );
}

async function measureTable([description, createPattern, createRequest], options) {
  const requests = Array.from({ length: SIZE }, (_item, index) => ({
    ...createRequest(index),
    responseBody: `response ${index}`,
  }));
  const { rate } = await measureUnderLoad(NAMES, createTableRoot(createPattern), requests, options);
  const work = `Serving 1,000 mappings ${description}`;
  return { work, unit: 'requests/s', better: 'higher', figures: rate, target: TARGET };
}

/** The time of one slow request, after others like it have warmed the server up. */
async function measureLatency(work, root, createRequest, { quick }) {
  const servers = [];
  const contenders = {};
  for (const name of NAMES) {
    // Both log each unmatched request, which would obscure the report.
    const server = await startServer(name, root, [], 'ignore');
    servers.push(server);
    let sentCount = 0;
    contenders[name] = async () => {
      const request = createRequest(sentCount++);
      const startedAt = performance.now();
      await assertResponse(server.url, request);
      return performance.now() - startedAt;
    };
    const warmUntil = performance.now() + (quick ? 0 : name === 'WireMock' ? 30_000 : 2000);
    do await contenders[name]();
    while (performance.now() < warmUntil);
  }
  const figures = await measureAlternately(quick ? 1 : 9, contenders);
  for (const server of servers) await server.stop();
  return { work, unit: 'ms', better: 'lower', figures, target: TARGET };
}

function measureLargeBody(options) {
  const rows = Array.from({ length: 150_000 }, (_item, id) => ({
    id,
    name: `A name for row ${id}`,
    tags: ['new', 'paid'],
  }));
  // Encoded once, or the client would spend longer on it than a server does.
  const body = Buffer.from(createOrderJson(SIZE / 2, { rows }));
  const request = { ...createPost(body), responseBody: `response ${SIZE / 2}` };
  const work = 'A 10 MB JSON body among 1,000 JSONPath mappings';
  return measureLatency(work, createTableRoot(createOrderIdPattern), () => request, options);
}

function measureUnmatchedRequest(options) {
  const root = createRoot(createRouteTable(10_000).map(toMapping));
  const createRequest = (index) => ({ url: `/catalog${index * 4}/itemz`, status: 404 });
  return measureLatency(
    'An explained unmatched request among 10,000 mappings',
    root,
    createRequest,
    options,
  );
}

export default async function* measure(options) {
  for (const table of TABLES) yield measureTable(table, options);
  yield measureLargeBody(options);
  yield measureUnmatchedRequest(options);
}
