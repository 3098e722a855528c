// Prints the calls a second of one contender. Each has a process of its own, as most patch `fetch`.
import assert from 'node:assert/strict';
import https from 'node:https';
import { createRouteTable, toMapping } from '../support/route-table.mjs';
import { measureCallRate } from '../support/timing.mjs';

const ORIGIN = 'https://api.test';
const JSON_TYPE = { 'Content-Type': 'application/json' };
const CHECKED_CALLS = 40;

const [transport, name, size, seconds] = process.argv.slice(2);
const routes = createRouteTable(Number(size));
const bodiesByUrl = new Map(
  routes.map(({ url, responseBody }) => [ORIGIN + url, JSON.stringify(responseBody)]),
);

const createFloorResponse = (url) => new Response(bodiesByUrl.get(url), { headers: JSON_TYPE });
const toPathRegex = ({ path }, prefix = '') =>
  new RegExp(`^${prefix}${path.replace('{id}', '[^/]+')}$`);
const toExpressPath = ({ path }) => path.replace('{id}', ':id');

async function createTableMock(options) {
  const { createMock } = await import('mockwright');
  return createMock({ mappings: routes.map(toMapping), ...options });
}

async function startMsw(createHandlers) {
  const { setupServer } = await import('msw/node');
  setupServer(...(await createHandlers(await import('msw')))).listen({ onUnhandledFrame: 'error' });
  return fetch;
}

function createMswHandler({ http, HttpResponse }, route) {
  const { kind, subset, responseBody } = route;
  const path = kind === 'regex' ? toPathRegex(route, ORIGIN) : ORIGIN + toExpressPath(route);
  if (!subset) return http.get(path, () => HttpResponse.json(responseBody));
  return http.post(path, async ({ request }) =>
    (await request.json()).account === subset.account ? HttpResponse.json(responseBody) : undefined,
  );
}

async function startNock() {
  const { default: nock } = await import('nock');
  nock.disableNetConnect();
  const scope = nock(ORIGIN).persist();
  for (const route of routes) {
    const { kind, method, path, subset, responseBody } = route;
    const body = subset && (({ account }) => account === subset.account);
    const isPattern = kind === 'template' || kind === 'regex';
    scope.intercept(isPattern ? toPathRegex(route) : path, method, body).reply(200, responseBody);
  }
}

async function startMockAgent() {
  const { MockAgent, setGlobalDispatcher } = await import('undici');
  const agent = new MockAgent();
  agent.disableNetConnect();
  setGlobalDispatcher(agent);
  for (const route of routes) {
    const { kind, method, path, subset, responseBody } = route;
    const body = subset && ((text) => JSON.parse(text).account === subset.account);
    const isPattern = kind === 'template' || kind === 'regex';
    agent
      .get(ORIGIN)
      .intercept({ path: isPattern ? toPathRegex(route) : path, method, body })
      .reply(200, responseBody, { headers: JSON_TYPE })
      .persist();
  }
}

function requestWithHttps(url, { body, ...options }) {
  return new Promise((resolve, reject) => {
    const readResponse = (response) => {
      let text = '';
      response.setEncoding('utf8').on('data', (chunk) => (text += chunk));
      response.on('end', () => resolve({ json: () => JSON.parse(text) }));
    };
    https.request(url, options, readResponse).on('error', reject).end(body);
  });
}

const INTERCEPTORS = {
  mockwright: () => createTableMock({ intercept: ORIGIN }),
  MockAgent: startMockAgent,
  MSW: () => startMsw((msw) => routes.map((route) => createMswHandler(msw, route))),
  nock: startNock,
};

function withInterceptor(client) {
  return async () => {
    await INTERCEPTORS[name]();
    return client;
  };
}

const CONTENDERS = {
  fetch: { [name]: withInterceptor((url, init) => fetch(url, init)) },
  https: { [name]: withInterceptor(requestWithHttps) },
  msw: {
    floor: () =>
      startMsw(({ http }) => [
        http.all(
          () => true,
          ({ request }) => createFloorResponse(request.url),
        ),
      ]),
    mockwright: () =>
      startMsw(async () => {
        const { toMswHandlers } = await import('mockwright/msw');
        return toMswHandlers(await createTableMock(), { origin: ORIGIN });
      }),
  },
  replaced: {
    floor: () => async (url) => createFloorResponse(url),
    mockwright: async () => (await createTableMock()).fetch,
    async 'fetch-mock'() {
      const { default: fetchMock } = await import('fetch-mock');
      for (const route of routes) {
        const { kind, method, path, subset, responseBody } = route;
        const url = {
          template: `express:${toExpressPath(route)}`,
          regex: toPathRegex(route, ORIGIN),
        }[kind];
        const body = subset && { body: subset, matchPartialBody: true };
        fetchMock.route({ url: url ?? ORIGIN + path, method, ...body }, { body: responseBody });
      }
      return (url, init) => fetchMock.fetchHandler(url, init);
    },
  },
};

const contender = await CONTENDERS[transport][name]();

async function sendRequest(index) {
  // A step that is prime, so that neighbouring calls go to distant routes.
  const { method, url, body, responseBody } = routes[(index * 7919) % routes.length];
  const response = await contender(ORIGIN + url, { method, body, headers: body && JSON_TYPE });
  return [await response.json(), responseBody];
}

for (let index = 0; index < CHECKED_CALLS; index++) assert.deepEqual(...(await sendRequest(index)));
await measureCallRate(sendRequest, Number(seconds));
console.log(await measureCallRate(sendRequest, Number(seconds)));
