import { describe, expect, test, vi } from 'vitest';
import { connectMcpClient } from '../../helpers/mcp.js';
import { runCli, runNode, startServeCommand } from '../../helpers/process.js';
import { createProject, RUNNERS, runTests } from '../../helpers/runners.js';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { connectHttp2, sendHttp2Request } from '../../transports/http2/client.js';
import {
  ADD_ITEMS,
  createClient,
  createMapping,
  GET_ORDER,
  PROTO_FILES,
  startShop,
} from './support.js';

const HEADERS = {
  vitest: `import { setupMock } from 'mockwright/vitest';
    import grpc from '@grpc/grpc-js';
    import loader from '@grpc/proto-loader';
    const timers = vi;`,
  jest: `const { setupMock } = require('mockwright/jest');
    const grpc = require('@grpc/grpc-js');
    const loader = require('@grpc/proto-loader');
    const timers = jest;`,
};
const OPTIONS = JSON.stringify({ root: 'mocks', coverage: { exercised: 100 } });
const CONFIGS = {
  vitest: {
    'vitest.config.mjs': `import { mockwright } from 'mockwright/vitest-plugin';
      export default { plugins: [mockwright(${OPTIONS})], test: { globals: true } };`,
  },
  jest: {
    'jest.config.js': `module.exports = require('mockwright/jest-preset').withMockwright(${OPTIONS}, { transform: {} });`,
  },
};

test.each(RUNNERS)(
  '%s has the matchers, fails for a swallowed error, and gates on methods',
  async (runner) => {
    const project = createProject({
      ...CONFIGS[runner],
      ...Object.fromEntries(
        Object.entries(PROTO_FILES).map(([name, text]) => [`mocks/${name}`, text]),
      ),
      'orders.test.js': `${HEADERS[runner]}
      const mock = setupMock();
      const definition = loader.loadSync('shop/v1/orders.proto', { includeDirs: ['mocks/grpc'] });
      const { Orders } = grpc.loadPackageDefinition(definition).shop.v1;
      let client;
      beforeAll(() => {
        client = new Orders(new URL(mock.url).host, grpc.credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
      });
      afterAll(() => client.close());
      afterEach(() => timers.useRealTimers());
      const getOrder = (message) => new Promise((resolve) => client.GetOrder(message, (error, order) => resolve(error ?? order)));
      test('does not await its first call', () => {
        getOrder({ id: '1' });
      });
      test('matches', async () => {
        const json = { total: expect.any(Number), signature: Buffer.of(1) };
        mock.stubGrpc('${GET_ORDER}', { json }).reply({ total: 5, createdAt: new Date(0) });
        expect(await getOrder({ id: '7', signature: Buffer.of(1) })).toMatchObject({ total: 5 });
        expect(mock).toHaveReceived('${GET_ORDER}', { json: { id: '7', is_gift: false }, times: 1 });
        expect(mock).not.toHaveReceived('${ADD_ITEMS}');
      });
      test('delays under fake timers', async () => {
        timers.useFakeTimers({ doNotFake: ['nextTick', 'setImmediate'], toFake: ['setTimeout', 'Date'] });
        mock.stubGrpc('${GET_ORDER}').reply({ total: 1 }).delay(5);
        expect(await getOrder({})).toEqual({ total: 1 });
      });
      test('swallows', async () => {
        await getOrder({ id: '8' });
      });
      test('does not await', () => {
        getOrder({ id: '9' });
      });
      test('is not affected', () => {});`,
    });
    const { tests } = await runTests(runner, project);
    expect(tests).toMatchObject({
      'does not await its first call': {
        status: 'failed',
        errors: [expect.stringContaining('{"id":"1"}')],
      },
      matches: { status: 'passed' },
      'delays under fake timers': { status: 'passed' },
      swallows: { status: 'failed', errors: [expect.stringContaining('{"id":"8"}')] },
      'does not await': { status: 'failed', errors: [expect.stringContaining('{"id":"9"}')] },
      'is not affected': { status: 'passed' },
    });
    writeFiles(project, {
      'orders.test.js': `/** @${runner}-environment jsdom */
      ${HEADERS[runner].split('\n')[0]}
      const mock = setupMock();
      test('calls one method', async () => {
        mock.stubGrpc('${GET_ORDER}', { json: { total: 1 } }).reply({ signature: Uint8Array.of(1) });
        const response = await mock.fetch('http://api.test/${GET_ORDER}', { method: 'POST', headers: { 'content-type': 'application/proto' }, body: Uint8Array.of(16, 1) });
        expect([...new Uint8Array(await response.arrayBuffer())]).toEqual([74, 1, 1]);
      });`,
    });
    const { code, output } = await runTests(runner, project);
    expect(output).toMatch(/20%[^]*POST \/shop.v1.Orders\/ListOrders/);
    expect(code).toBe(1);
  },
);

test('an HTTP/1.1 request loads neither node:http2 nor the chunks of HTTP/2 and gRPC', async () => {
  const script = `require('mockwright').startMock().then((mock) => {
    mock.stub('GET /').reply(204);
    require('node:http').get(mock.url, () => {
      const files = Object.keys(require.cache).map((path) => require('node:path').basename(path));
      console.log([...process.moduleLoadList, ...files].filter((name) => /http2|grpc/.test(name)));
      mock.stop();
    });
  });`;
  expect((await runNode(['-e', script], { cwd: createProject({}) })).stdout).toBe('[]\n');
});

test('MCP creates a valid mapping, rejects an invalid one, and lists masked calls', async () => {
  await using shop = await startShop();
  const mcp = await connectMcpClient(shop.mock.mcpUrl);
  const createArguments = (jsonBody: object) => ({
    mapping: createMapping(GET_ORDER, { jsonBody }),
    dryRun: false,
  });
  expect(await mcp.callExpectingError('create_mapping', createArguments({ totl: 5 }))).toMatch(
    /Did you mean .*total/,
  );
  await mcp.call('create_mapping', createArguments({ total: 5 }));
  expect(
    await shop.call(GET_ORDER, [{ id: 'order-7', password: 'correct-horse-battery' }]),
  ).toMatchObject({ details: '', messages: [{ total: 5 }] });
  await shop.call(ADD_ITEMS, [{ sku: 'a' }]);
  const listing = JSON.stringify(await mcp.call('list_received_requests'));
  expect(listing).toContain('order-7');
  expect(listing).not.toContain('correct-horse');
  await mcp.client.close();
});

test('a strict OpenAPI document beside the schema does not reject a call', async () => {
  const document = {
    openapi: '3.1.0',
    info: { title: 'REST' },
    paths: { '/a': { get: { responses: { 200: {} } } } },
  };
  await using shop = await startShop(
    { ...PROTO_FILES, 'openapi/rest.json': document },
    { openapi: { strict: true } },
  );
  shop.mock.stubGrpc(GET_ORDER).reply({ total: 1 });
  shop.mock.stubGrpc(ADD_ITEMS).replyError('ABORTED');
  expect((await shop.call(GET_ORDER, [{ id: '1' }])).status).toBe('OK');
  expect((await shop.call(ADD_ITEMS, [])).status).toBe('ABORTED');
  shop.mock.verify();
  expect((await shop.mock.coverage()).operations).toHaveLength(6);
});

describe('the command line', () => {
  test('check reports each mapping that contradicts the schema', async () => {
    const root = createTempRoot({
      ...PROTO_FILES,
      'mappings/valid.json': createMapping(GET_ORDER, { jsonBody: { total: 1 } }),
      'mappings/method.json': createMapping('shop.v1.Orders/GetOrdr', {}),
      'scenarios/a/mappings/field.json': createMapping(GET_ORDER, { jsonBody: { totl: 1 } }),
      'scenarios/a/grpc/other.proto': '',
    });
    const { code, stdout } = await runCli(['check', '--root', root, '--json']);
    expect(JSON.parse(stdout).findings).toMatchObject([
      {
        rule: 'contract',
        line: 4,
        message: expect.stringContaining(`Did you mean "${GET_ORDER}"?`),
      },
      { rule: 'ignored-file' },
      { rule: 'contract', line: 8, message: expect.stringContaining('Did you mean "total"?') },
    ]);
    expect(code).toBe(1);
  });

  test('coverage lists the methods that have no mapping', async () => {
    const root = createTempRoot({
      ...PROTO_FILES,
      'mappings/a.json': createMapping(GET_ORDER, {}),
    });
    const { code, stdout, stderr } = await runCli([
      'coverage',
      '--root',
      root,
      '--min-mapped',
      '100',
    ]);
    expect(stdout + stderr).toContain(`POST /${ADD_ITEMS}`);
    expect(code).toBe(1);
  });

  test("serve reads a first schema at WireMock's reset route, and then follows changes", async () => {
    const root = createTempRoot({
      'mappings/a.json': createMapping(GET_ORDER, { jsonBody: { total: 5 } }),
    });
    const server = await startServeCommand(['--root', root]);
    writeFiles(root, PROTO_FILES);
    expect((await fetch(`${server.url}/__admin/ext/grpc/reset`, { method: 'POST' })).status).toBe(
      200,
    );
    const { client, call } = createClient(server.url);
    expect((await call(GET_ORDER)).messages).toEqual([{ total: 5 }]);
    expect((await call(GET_ORDER)).messages).toEqual([{ total: 5 }]);
    const types = PROTO_FILES['grpc/shop/v1/types.proto'].toString();
    writeFiles(root, { 'grpc/shop/v1/types.proto': types.replace('total = 2', 'total = 99') });
    await vi.waitFor(async () => expect((await call(GET_ORDER)).messages).toEqual([{}]), 10_000);
    client.close();
    await server.stop();
  });

  test('serve --disable-http2-plain serves only HTTP/1.1', async () => {
    const server = await startServeCommand(['--root', createTempRoot(), '--disable-http2-plain']);
    using session = connectHttp2(server.url);
    await expect(sendHttp2Request(session, { ':path': '/__admin/health' })).rejects.toThrow();
    expect((await fetch(`${server.url}/__admin/health`)).status).toBe(200);
    await server.stop();
  });
});

describe('limits', () => {
  test('messages of 16 MiB pass in both directions', async () => {
    await using shop = await startShop(PROTO_FILES, {}, { 'grpc.max_receive_message_length': -1 });
    shop.mock.stubGrpc('shop.v1.Orders/Negotiate').reply(({ json }) => ({ id: json.sku }));
    const { messages } = await shop.call('shop.v1.Orders/Negotiate', [
      { sku: 'a'.repeat(2 ** 24) },
    ]);
    expect(messages[0].id).toHaveLength(2 ** 24);
  });

  test('a body over 64 MiB, and a client stream over 100,000 messages, are rejected', async () => {
    await using shop = await startShop();
    shop.mock.stubGrpc(ADD_ITEMS).reply({});
    expect((await shop.call(GET_ORDER, [{ signature: Buffer.alloc(2 ** 26) }])).status).toBe(
      'RESOURCE_EXHAUSTED',
    );
    using session = connectHttp2(shop.mock.url);
    const stream = session.request({
      ':method': 'POST',
      ':path': `/${ADD_ITEMS}`,
      'content-type': 'application/grpc',
    });
    stream.write(Buffer.alloc(5 * 100_001));
    expect(await new Promise((resolve) => stream.on('response', resolve))).toMatchObject({
      'grpc-status': '8',
    });
    expect(() => shop.mock.verify()).toThrow(/limit of 64 MiB[^]*limit of 100000 messages/);
  });

  test('the stream after 10,000 open ones gets 429', async () => {
    await using shop = await startShop({});
    using session = connectHttp2(shop.mock.url, undefined, { maxSessionMemory: 1000 });
    for (let batch = 0; batch < 20; batch++) {
      await sendHttp2Request(session, { ':path': '/__admin/health' });
      for (let count = 0; count < 500; count++)
        session.request({ ':method': 'POST' }).on('error', () => {});
    }
    expect((await sendHttp2Request(session, { ':path': '/' })).status).toBe(429);
    expect(() => shop.mock.verify()).toThrow('10000 open streams');
  });

  test('the connection after 1,000 open ones is closed', async () => {
    await using shop = await startShop({});
    using sessions = new DisposableStack();
    const ping = () =>
      sendHttp2Request(sessions.use(connectHttp2(shop.mock.url)), { ':path': '/__admin/version' });
    for (let count = 0; count < 10; count++) await Promise.all(Array.from({ length: 100 }, ping));
    await expect(ping()).rejects.toThrow();
    expect(() => shop.mock.verify()).toThrow('1000 open HTTP/2 connections');
  });
});
