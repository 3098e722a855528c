import { measureCostPerFile } from '../support/vitest-cost.mjs';

const SOCKET_CONTENDERS = {
  floor: {
    setUp: `import { createServer } from 'node:http';
let responseBody;
const server = createServer((request, response) => response.end(JSON.stringify(responseBody)));
beforeAll(() => new Promise((resolve) => server.listen(0, '127.0.0.1', resolve)));
afterAll(() => { server.close(); server.closeAllConnections(); });
const base = () => 'http://127.0.0.1:' + server.address().port;`,
    stub: 'responseBody = { id };',
  },
  mockwright: {
    setUp: `import { setupMock } from 'mockwright/vitest';
const mock = setupMock({});
const base = () => mock.url;`,
    stub: "mock.stub('GET /users/{id}').reply(200, { id });",
  },
};

const INTERCEPTING_CONTENDERS = {
  mockwright: {
    setUp: `import { setupMock } from 'mockwright/vitest';
const mock = setupMock({ intercept: 'http://api.test' });
const base = () => 'http://api.test';`,
    stub: SOCKET_CONTENDERS.mockwright.stub,
  },
  MockAgent: {
    setUp: `import { MockAgent, setGlobalDispatcher } from 'undici';
const agent = new MockAgent();
agent.disableNetConnect();
setGlobalDispatcher(agent);
afterAll(() => agent.close());
const base = () => 'http://api.test';`,
    stub: "agent.get(base()).intercept({ path: '/users/' + id }).reply(200, { id });",
  },
  nock: {
    setUp: `import nock from 'nock';
afterEach(() => nock.cleanAll());
const base = () => 'http://api.test';`,
    stub: "nock(base()).get('/users/' + id).reply(200, { id });",
  },
  MSW: {
    setUp: `import { http, HttpResponse } from 'msw';
import { setupServer } from 'msw/node';
const server = setupServer();
beforeAll(() => server.listen({ onUnhandledFrame: 'error' }));
afterEach(() => server.resetHandlers());
afterAll(() => server.close());
const base = () => 'http://api.test';`,
    stub: "server.use(http.get(base() + '/users/:id', () => HttpResponse.json({ id })));",
  },
};

async function measureRow(label, contenders, target, options) {
  return {
    work: `Added to a Vitest file of 5 tests, ${label}`,
    unit: 'ms',
    better: 'lower',
    figures: await measureCostPerFile(contenders, options),
    target,
  };
}

export default async function* measure(options) {
  yield measureRow('with intercept', INTERCEPTING_CONTENDERS, { nock: 2, MockAgent: 1 }, options);
  yield measureRow('on a socket', SOCKET_CONTENDERS, { floor: 0.8 }, options);
}
