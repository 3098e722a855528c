import { execFile } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import dns from 'node:dns';
import { promisify } from 'node:util';
import { startMock } from 'mockwright';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { useFailingResolver } from '../../helpers/network.js';
import { createChildEnvironment } from '../../helpers/process.js';
import { createTempRoot, REPOSITORY } from '../../helpers/temp-directory.js';
import { connectHttp2, sendHttp2Request } from '../../transports/http2/client.js';
import { createClient, FIXTURES, GET_ORDER, NEGOTIATE, PROTO_FILES } from './support.js';

const resolvedNames = useFailingResolver();
const root = createTempRoot(PROTO_FILES);

// `@grpc/grpc-js` uses the promise API, so a query that escapes must fail there too.
beforeEach(() => {
  const rejectQuery = (name: string) => {
    resolvedNames.push(name);
    return Promise.reject(new Error(`The test resolver has no ${name}`));
  };
  vi.spyOn(dns.promises, 'lookup').mockImplementation(rejectQuery);
  vi.spyOn(dns.promises, 'resolveTxt').mockImplementation(rejectQuery);
});
afterEach(() => void vi.restoreAllMocks());

test.each(['https://api.shop.test', 'http://api.shop.test:8080'])(
  'http2.connect reaches %s',
  async (origin) => {
    await using mock = await startMock({ intercept: origin });
    mock.stub('POST /orders', { json: { id: 7 } }).reply(201, 'created');
    mock.stub('GET /refused').fault('ECONNREFUSED');
    using session = connectHttp2(origin);
    const response = await sendHttp2Request(
      session,
      { ':method': 'POST', ':path': '/orders' },
      '{"id":7}',
    );
    expect(response).toMatchObject({ status: 201, text: 'created' });
    expect(mock.requests()[0].headers.host).toBe(new URL(origin).host);
    await expect(sendHttp2Request(session, { ':path': '/refused' })).rejects.toMatchObject({
      code: 'ECONNREFUSED',
    });
    expect(resolvedNames).toEqual([]);
  },
);

test.each([
  ['https://api.shop.test', 'https://api.shop.test'],
  ['https://*.shop.test:8443', 'https://orders.shop.test:8443'],
  ['http://orders:50051', 'http://orders:50051'],
])('a gRPC client is intercepted by %s, also by the next mock', async (intercept, url) => {
  const { client, call } = createClient(url);
  for (const total of [1, 2]) {
    await using mock = await startMock({ root, intercept });
    mock.stubGrpc(GET_ORDER).reply({ total });
    mock.stubGrpc(NEGOTIATE).reply({ total });
    expect(await call(GET_ORDER)).toMatchObject({ details: '', messages: [{ total }] });
    expect((await call(NEGOTIATE, [{}, {}])).messages).toEqual([{ total }, { total }]);
    mock.verify();
  }
  client.close();
  expect(resolvedNames).toEqual([]);
});

test('a TLS stream outlives the request timeout of the unused socket below it', async () => {
  const setTimeouts = ({ server }: any) => void (server.headersTimeout = 100);
  subscribe('tracing:net.server.listen:asyncStart', setTimeouts);
  onTestFinished(() => void unsubscribe('tracing:net.server.listen:asyncStart', setTimeouts));
  await using mock = await startMock({ root, intercept: 'https://api.shop.test' });
  mock.stubGrpc(NEGOTIATE).replyStream([{ total: 1 }, { total: 2 }], { interval: 400 });
  const { client, call } = createClient('https://api.shop.test');
  expect(await call(NEGOTIATE)).toMatchObject({
    status: 'OK',
    messages: [{ total: 1 }, { total: 2 }],
  });
  client.close();
});

test('a gRPC call to a host that is not mocked is blocked before DNS', async () => {
  await using mock = await startMock({ root, intercept: 'https://api.shop.test' });
  const { client, call } = createClient('https://other.shop.test');
  expect((await call(GET_ORDER)).status).toBe('UNAVAILABLE');
  client.close();
  expect(() => mock.verify()).toThrow(
    /other.shop.test is not mocked.*add 'https:\/\/other.shop.test' to/,
  );
  expect(resolvedNames).toEqual([]);
});

test('a gRPC call to an allowed host reaches it, and other code gets real DNS results', async () => {
  await using upstream = await startMock({ root });
  await using mock = await startMock({
    intercept: 'https://api.shop.test',
    allowedHosts: ['*.local.test'],
  });
  upstream.stubGrpc(GET_ORDER).reply({ total: 3 });
  const { client, call } = createClient(upstream.url.replace('127.0.0.1', 'orders.local.test'));
  expect((await call(GET_ORDER)).messages).toEqual([{ total: 3 }]);
  client.close();
  await expect(dns.promises.lookup('api.shop.test')).rejects.toThrow('The test resolver');
  mock.verify();
});

test("a child process's gRPC client reaches the mock through getProxyEnv()", async () => {
  await using mock = await startMock({ root, intercept: 'https://api.shop.test' });
  mock.stubGrpc(GET_ORDER).reply({ total: 4 });
  const script = `const grpc = require('@grpc/grpc-js');
    const definition = require('@grpc/proto-loader').loadSync('shop/v1/orders.proto', { includeDirs: [process.argv[1]] });
    const { Orders } = grpc.loadPackageDefinition(definition).shop.v1;
    const client = new Orders('api.shop.test:443', grpc.credentials.createSsl());
    client.GetOrder({}, (error, order) => console.log(error?.message ?? JSON.stringify(order)));`;
  const env = createChildEnvironment(await mock.getProxyEnv());
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', script, FIXTURES], {
    cwd: REPOSITORY,
    env,
  });
  expect(stdout).toBe('{"total":4}\n');
});
