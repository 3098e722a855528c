import * as v2 from '@modelcontextprotocol/client';
import * as fc from 'fast-check';
import { startMock } from 'mockwright';
import { afterAll, describe, expect, test, vi } from 'vitest';
import manifest from '../../../package.json' with { type: 'json' };
import { handleJsonRpcBody } from '../../../src/interfaces/mcp/envelope.js';
import { sendRawRequest } from '../../helpers/http.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { createMapping, postJsonRpc, createRpcRequest, createToolCall } from './json-rpc-client.js';

const PROTOCOL_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'];
const mock = await startMock({ mappings: [createMapping('/ping')] });
const { mcpUrl } = mock;
afterAll(() => mock.stop());

describe('the handshake', () => {
  test('with no params gets the newest revision', async () => {
    const { status, json } = await postJsonRpc(mcpUrl, createRpcRequest('initialize'));
    expect(status).toBe(200);
    expect(json).toEqual({
      jsonrpc: '2.0',
      id: 1,
      result: {
        protocolVersion: '2025-11-25',
        capabilities: { tools: { listChanged: false } },
        serverInfo: { name: 'mockwright', version: manifest.version },
        instructions: expect.stringContaining('"dryRun": false'),
      },
    });
  });

  test.each([
    ...PROTOCOL_VERSIONS.map((version) => [version, version]),
    ['2026-01-01', '2025-11-25'],
    ['2026-07-28', '2025-11-25'],
    [7, '2025-11-25'],
  ])('that requests %s gets %s', async (protocolVersion, negotiated) => {
    const { json } = await postJsonRpc(mcpUrl, createRpcRequest('initialize', { protocolVersion }));
    expect(json.result.protocolVersion).toBe(negotiated);
  });

  test('succeeds regardless of its version header', async () => {
    const headers = { 'MCP-Protocol-Version': '2026-01-01' };
    expect((await postJsonRpc(mcpUrl, createRpcRequest('initialize'), headers)).status).toBe(200);
  });

  test('ping gets an empty result, and is not a tool', async () => {
    expect((await postJsonRpc(mcpUrl, createRpcRequest('ping', undefined, 'a'))).json).toEqual({
      jsonrpc: '2.0',
      id: 'a',
      result: {},
    });
    expect((await postJsonRpc(mcpUrl, createToolCall('ping'))).json.error.code).toBe(-32602);
  });
});

describe('the version header', () => {
  test.each(PROTOCOL_VERSIONS)('%s is served', async (version) => {
    const { json } = await postJsonRpc(mcpUrl, createRpcRequest('ping'), {
      'mcp-PROTOCOL-version': version,
    });
    expect(json.result).toEqual({});
  });

  test.each(['2026-01-01', ''])(
    '"%s" is rejected with the supported revisions',
    async (version) => {
      const { status, json } = await postJsonRpc(mcpUrl, createRpcRequest('ping'), {
        'MCP-Protocol-Version': version,
      });
      const message = `Unsupported protocol version: ${version} (supported versions: ${PROTOCOL_VERSIONS.join(', ')})`;
      expect(status).toBe(400);
      expect(json).toEqual({ jsonrpc: '2.0', id: null, error: { code: -32000, message } });
    },
  );
});

describe('errors', () => {
  test.each([
    ['an empty body', '', -32700, 'is empty'],
    ['malformed JSON', '{"jsonrpc":', -32700, 'not JSON'],
    ['JSON with a comment', '{"jsonrpc":"2.0"/**/}', -32700, 'not JSON'],
    ['a number', '42', -32600, 'request object'],
    ['null', 'null', -32600, 'request object'],
    ['a batch with a number', [createRpcRequest('ping'), 1], -32600, 'request object'],
    ['an empty batch', [], -32600, 'empty'],
    ['a batch of 101', Array(101).fill(createRpcRequest('ping')), -32600, '100 requests at most'],
    ['deep nesting', `${'['.repeat(20_000)}${']'.repeat(20_000)}`, -32600, '500 levels'],
    ['positional params', createRpcRequest('tools/call', ['list_mappings']), -32602, 'by position'],
  ])('%s is rejected before dispatch', async (_case, body, code, expectedText) => {
    const { status, json } = await postJsonRpc(mcpUrl, body);
    expect(status).toBe(400);
    expect(json).toEqual({
      jsonrpc: '2.0',
      id: null,
      error: { code, message: expect.stringContaining(expectedText) },
    });
  });

  test.each([
    ['no jsonrpc', { id: 1, method: 'ping' }, -32600, '"jsonrpc"'],
    ['jsonrpc 1.0', { ...createRpcRequest('ping'), jsonrpc: '1.0' }, -32600, '"jsonrpc"'],
    ['no method', { jsonrpc: '2.0', id: 1 }, -32600, '"method"'],
    ['an unknown method', createRpcRequest('resources/list'), -32601, 'resources/list'],
    [
      'a method of a later revision',
      createRpcRequest('server/discover'),
      -32601,
      'server/discover',
    ],
    ['no tool name', createRpcRequest('tools/call', {}), -32602, '"name"'],
    ['no params', createRpcRequest('tools/call'), -32602, '"name"'],
    ['an unknown tool', createToolCall('list_mapping'), -32602, 'Did you mean "list_mappings"?'],
    ['an inherited property name', createToolCall('constructor'), -32602, 'Unknown tool'],
    ['an array as arguments', createToolCall('list_mappings', []), -32602, '"arguments"'],
    ['a string as arguments', createToolCall('list_mappings', '{}'), -32602, '"arguments"'],
  ])('a call with %s gets an error with its id', async (_case, body, code, expectedText) => {
    const { status, json } = await postJsonRpc(mcpUrl, body);
    expect(status).toBe(200);
    expect(json).toEqual({
      jsonrpc: '2.0',
      id: 1,
      error: { code, message: expect.stringContaining(expectedText) },
    });
  });

  test('a member that fails in dispatch does not reveal the cause, and the others get responses', async () => {
    const log = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const batch = [createRpcRequest('breaks'), createRpcRequest('ping', {}, 2)];
    const response = await handleJsonRpcBody(
      batch,
      JSON.stringify(batch),
      undefined,
      async (method) => {
        if (method === 'breaks') throw new Error('the cause');
        return { result: {} };
      },
    );
    expect(log.mock.calls.join('')).toContain('the cause');
    log.mockRestore();
    const message = 'This batch member failed. The cause is in the mockwright log.';
    expect({ ...response, body: JSON.parse(response.body!) }).toEqual({
      status: 200,
      body: [
        { jsonrpc: '2.0', id: 1, error: { code: -32603, message } },
        { jsonrpc: '2.0', id: 2, result: {} },
      ],
    });
  });

  test.each([{ _meta: 7 }, { _meta: { progressToken: {} } }, { cursor: null }, { task: 7 }])(
    'the unused params %j are ignored',
    async (params) => {
      const { json } = await postJsonRpc(mcpUrl, [
        createRpcRequest('tools/list', params, 1),
        createRpcRequest('tools/call', { ...params, name: 'list_scenarios' }, 2),
      ]);
      expect(json).toMatchObject([
        { id: 1, result: { tools: expect.any(Array) } },
        { id: 2, result: { isError: false } },
      ]);
    },
  );

  test('any call with an id gets exactly one response', async () => {
    const call = fc.record({
      jsonrpc: fc.constant('2.0'),
      id: fc.oneof(fc.integer(), fc.string()),
      method: fc.constantFrom('initialize', 'ping', 'tools/list', 'tools/call'),
      params: fc.record(
        {
          name: fc.oneof(fc.constant('get_mapping'), fc.jsonValue()),
          arguments: fc.jsonValue(),
          _meta: fc.jsonValue(),
          task: fc.jsonValue(),
          cursor: fc.jsonValue(),
        },
        { requiredKeys: [] },
      ),
    });
    await fc.assert(
      fc.asyncProperty(fc.array(call, { minLength: 1 }), async (batch) => {
        const { json } = await postJsonRpc(mcpUrl, batch);
        expect(json.map(({ id }: any) => id)).toEqual(batch.map(({ id }) => id));
        expect(json.map(({ error }: any) => error?.code)).not.toContain(-32603);
      }),
      { seed: 3, numRuns: 25 },
    );
  });
});

describe('batches and notifications', () => {
  const notification = { jsonrpc: '2.0', method: 'notifications/initialized' };

  test.each([
    [notification],
    [[notification, notification]],
    [{ jsonrpc: '2.0', id: 4, result: {} }],
  ])('%j gets 202 and no body', async (body) => {
    expect(await postJsonRpc(mcpUrl, body)).toMatchObject({ status: 202, text: '' });
  });

  test('a batch of 1 or 100 gets an array with that many responses', async () => {
    expect((await postJsonRpc(mcpUrl, [createRpcRequest('ping')])).json).toHaveLength(1);
    expect(
      (await postJsonRpc(mcpUrl, Array(100).fill(createRpcRequest('ping')))).json,
    ).toHaveLength(100);
  });

  test('members run in order, and errors are listed with results', async () => {
    const { status, json } = await postJsonRpc(mcpUrl, [
      createToolCall('create_mapping', { mapping: createMapping('/batch'), dryRun: false }, 1),
      notification,
      { id: 2, method: 'ping' },
      createToolCall('list_mappings', {}, 3),
    ]);
    expect(status).toBe(200);
    expect(json.map(({ id }: any) => id)).toEqual([1, 2, 3]);
    expect(json[1].error.code).toBe(-32600);
    expect(json[2].result.content[0].text).toContain('/batch');
  });

  test('callers that use the same id concurrently get their own responses', async () => {
    const responses = await Promise.all(
      PROTOCOL_VERSIONS.map((protocolVersion) =>
        postJsonRpc(mcpUrl, createRpcRequest('initialize', { protocolVersion })),
      ),
    );
    expect(responses.map(({ json }) => json.result.protocolVersion)).toEqual(PROTOCOL_VERSIONS);
  });
});

describe('an HTTP rejection has no JSON-RPC error code', () => {
  test.each(['GET', 'DELETE', 'PUT', 'OPTIONS'])('%s gets 405', async (method) => {
    const { status, headers, bytes } = await sendRawRequest(mcpUrl, { method, url: '/mcp' });
    expect([status, headers['allow']]).toEqual([405, 'POST']);
    expect(JSON.parse(bytes.toString())).not.toHaveProperty('error');
  });

  test('a browser gets HTML', async () => {
    const headers = { accept: 'text/html,*/*;q=0.8' };
    const response = await sendRawRequest(mcpUrl, { url: '/mcp', headers });
    expect(response.headers['content-type']).toContain('text/html');
    expect(response.bytes.toString()).toContain('POST only');
  });

  test.each([
    [415, { 'content-type': 'text/plain' }],
    [415, { 'content-type': '' }],
    [406, { accept: 'application/xml' }],
    [406, { accept: 'application/json;q=0' }],
    [413, { 'content-length': 65 * 1024 * 1024 }],
  ])('%i for %j', async (status, headers) => {
    const response = await postJsonRpc(mcpUrl, createRpcRequest('ping'), headers);
    expect(response.status).toBe(status);
    expect(Object.keys(response.json)).toEqual(['status', 'title', 'message']);
  });

  test.each([
    { accept: '*/*' },
    { accept: 'application/*' },
    { accept: 'application/json' },
    { accept: 'text/event-stream' },
    { 'content-type': 'Application/JSON; charset=utf-8' },
  ])('%j is served', async (headers) => {
    expect((await postJsonRpc(mcpUrl, createRpcRequest('ping'), headers)).json.result).toEqual({});
  });

  test('an id that a double cannot represent is returned verbatim', async () => {
    const createPing = (id: string) => `{"jsonrpc":"2.0","id":${id},"method":"ping"}`;
    const ids = ['9007199254740993', '7', '-123456789012345678901234567890', '1e999'];
    const getResponseIds = async (body: string) =>
      (await postJsonRpc(mcpUrl, body)).text.match(/(?<="id":)[^,]+/g);
    expect(await getResponseIds(createPing(ids[0]!))).toEqual([ids[0]]);
    expect(await getResponseIds(`[${ids.map(createPing).join()}]`)).toEqual(ids);
  });

  test('a byte-order mark is accepted', async () => {
    expect(
      (await postJsonRpc(mcpUrl, `\uFEFF${JSON.stringify(createRpcRequest('ping'))}`)).status,
    ).toBe(200);
  });
});

describe('the revision 2026-07-28', () => {
  const VERSION_KEY = 'io.modelcontextprotocol/protocolVersion';
  const META = { [VERSION_KEY]: '2026-07-28', 'io.modelcontextprotocol/clientCapabilities': {} };
  const HEADERS = {
    'mcp-protocol-version': '2026-07-28',
    'mcp-method': 'tools/call',
    'mcp-name': 'list_scenarios',
  };
  const createCall = (params = {}, id: unknown = 1) =>
    createRpcRequest('tools/call', { name: 'list_scenarios', _meta: META, ...params }, id);

  test('a result has its type and the server, and the older revisions keep their format', async () => {
    const { json } = await postJsonRpc(mcpUrl, createCall(), HEADERS);
    expect(json.result).toMatchObject({
      resultType: 'complete',
      isError: false,
      _meta: { 'io.modelcontextprotocol/serverInfo': { name: 'mockwright' } },
    });
    const { result } = (await postJsonRpc(mcpUrl, createToolCall('list_scenarios'))).json;
    expect(Object.keys(result).sort()).toEqual(['content', 'isError']);
  });

  test.each([
    ['no headers', createCall(), {}, 400, -32020, 1],
    ['another tool in Mcp-Name', createCall({ name: 'get_mapping' }), HEADERS, 400, -32020, 1],
    [
      'malformed Base64',
      createCall(),
      { ...HEADERS, 'mcp-name': '=?base64?bGlzdF9zY2VuYXJpb3M?=' },
      400,
      -32020,
      1,
    ],
    ['no _meta', createToolCall('list_scenarios'), HEADERS, 400, -32602, 1],
    [
      'a later revision',
      createCall({ _meta: { ...META, [VERSION_KEY]: '2030-01-01' } }),
      { ...HEADERS, 'mcp-protocol-version': '2030-01-01' },
      400,
      -32022,
      1,
    ],
    [
      'ping',
      createRpcRequest('ping', { _meta: META }),
      { ...HEADERS, 'mcp-method': 'ping' },
      404,
      -32601,
      1,
    ],
    [
      'an unknown tool',
      createCall({ name: 'é' }),
      { ...HEADERS, 'mcp-name': '=?base64?w6k=?=' },
      200,
      -32602,
      1,
    ],
    ['a batch', [createCall()], HEADERS, 400, -32600, undefined],
    ['a null id', createCall({}, null), HEADERS, 400, -32600, undefined],
    ['malformed JSON', '{', HEADERS, 400, -32700, undefined],
    [
      'an Origin',
      createCall(),
      { ...HEADERS, origin: 'https://page.test' },
      403,
      -32600,
      undefined,
    ],
  ])('a request with %s gets an error', async (_case, body, headers, status, code, id) => {
    const { json, ...response } = await postJsonRpc(mcpUrl, body, headers);
    expect([response.status, json.error.code, json.id]).toEqual([status, code, id]);
  });

  test('any request gets one response, with its id', async () => {
    const value = fc.jsonValue({ maxDepth: 1 });
    const metaFields = {
      progressToken: value,
      'io.modelcontextprotocol/clientInfo': value,
      'io.modelcontextprotocol/related-task': value,
    };
    const fields = {
      arguments: value,
      task: value,
      cursor: value,
      requestState: value,
      inputResponses: value,
    };
    const params = fc.record(fields, { requiredKeys: [] });
    const meta = fc.oneof(fc.constant({}), fc.record(metaFields, { requiredKeys: [] }));
    await fc.assert(
      fc.asyncProperty(params, meta, async (extraParams, extraMeta) => {
        const body = createCall({ ...extraParams, _meta: { ...META, ...extraMeta } }, 2 ** 60);
        const { json } = await postJsonRpc(mcpUrl, body, HEADERS);
        expect(json.id).toBe(2 ** 60);
        expect(json.error?.code).not.toBe(-32603);
      }),
      { seed: 3, numRuns: 50 },
    );
  });
});

describe('real clients', () => {
  test('the v1 SDK client calls a tool', async () => {
    const { call, client } = await connectMcpClient(mcpUrl);
    expect(await call('list_scenarios')).toMatchObject({ selected: 'default' });
    await client.close();
  });

  test.each([
    ['legacy', '2025-11-25'],
    ['auto', '2026-07-28'],
    [{ pin: '2026-07-28' }, '2026-07-28'],
  ] as const)('the v2 client in the mode %j calls a tool in %s', async (mode, version) => {
    const client = new v2.Client(
      { name: 'test', version: '1.0.0' },
      { versionNegotiation: { mode } },
    );
    await client.connect(new v2.StreamableHTTPClientTransport(new URL(mcpUrl)));
    expect(client.getNegotiatedProtocolVersion()).toBe(version);
    expect(client.getInstructions()).toContain('mockwright');
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('list_mappings');
    const result = await client.callTool({ name: 'list_mappings', arguments: {} });
    expect(JSON.stringify(result.content)).toContain('/ping');
    await client.close();
  });
});
