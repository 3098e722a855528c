import * as fc from 'fast-check';
import { createMock, startMock } from 'mockwright';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { sendRawRequest } from '../../helpers/http.js';
import type { RawRequest } from '../../helpers/http.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { createTempRoot } from '../../helpers/temp-directory.js';
import {
  createSecret,
  createSecretRequest,
  MARKER,
  ORDINARY_DATA,
  SECRET_REQUESTS,
} from './secret-corpus.js';
import { createJsonPost, readDirectoryAsText, startUpstream } from './support.js';

beforeEach(() => void vi.spyOn(process.stderr, 'write').mockReturnValue(true));
afterEach(() => void vi.restoreAllMocks());

const CASE_NAMES = Object.keys(SECRET_REQUESTS);
const BASE64_MARKER = btoa(`{"password":"${MARKER}`).slice(-8);
const LEAK = new RegExp(`.{0,60}(${MARKER}|${BASE64_MARKER}).{0,20}`, 'g');

type Responder = (request: { url: string; headers: any; body: string }) => unknown;

async function fetchBody(url: string, request: RawRequest) {
  return String((await sendRawRequest(url, request)).bytes);
}

/** Records `requests` against an upstream that returns the result of `respond` as JSON. */
async function recordRequests(respond: Responder, requests: RawRequest[]) {
  const upstream = await startUpstream((request, response) => {
    void request.toArray().then((chunks) => {
      const body = String(Buffer.concat(chunks));
      response.end(JSON.stringify(respond({ url: request.url!, headers: request.headers, body })));
    });
  });
  const root = createTempRoot();
  await using mock = await startMock({ root, record: { target: upstream.url, allowInCI: true } });
  const bodies: string[] = [];
  for (const request of requests) bodies.push(await fetchBody(mock.url, request));
  return { root, bodies };
}

test('no failure message or MCP result shows a secret', async () => {
  await using mock = await startMock({ onUnmatched: 'allow', tools: ['mappings', 'authoring'] });
  mock
    .stub('POST /{case}', { json: { fields: [{ value: 'a' }], hmacKey: 'a', db_pass: 'a' } })
    .reply(200);
  mock.stub('GET /{case}', { query: { appid: 'a', file: 'a', next: 'a' } }).reply(200);
  const agent = await connectMcpClient(mock.mcpUrl);
  const outputs: unknown[] = [];
  for (const name of CASE_NAMES) {
    const message = await fetchBody(mock.url, createSecretRequest(name, 'first'));
    expect(message, name).toContain('[masked]');
    outputs.push(message, await agent.call('explain_request'), await agent.call('suggest_mapping'));
  }
  outputs.push(
    await agent.call('list_received_requests'),
    await agent.call('verify_mapping_matches'),
  );
  expect(JSON.stringify(outputs).match(LEAK)).toBeNull();
});

test('no recording contains a secret, and a replay accepts other secrets', async () => {
  const requests = CASE_NAMES.map((name) => createSecretRequest(name, 'first'));
  const { root } = await recordRequests(({ url, body }) => ({ url, body }), requests);
  expect(readDirectoryAsText(root).match(LEAK)).toBeNull();
  await using replay = await startMock({ root, onUnmatched: 'allow' });
  for (const name of CASE_NAMES) await fetchBody(replay.url, createSecretRequest(name, 'second'));
  expect(replay.unmatched().map(({ url }) => url)).toEqual([]);
});

test('ordinary data is neither masked nor redacted', async () => {
  const request = { url: '/data?code=US&state=CA&token=BTC', ...createJsonPost(ORDINARY_DATA) };
  await using mock = await startMock({ onUnmatched: 'allow' });
  expect(await fetchBody(mock.url, request)).not.toContain('[masked]');
  const { root } = await recordRequests(() => ORDINARY_DATA, [request]);
  expect(readDirectoryAsText(root)).not.toContain('REDACTED');
});

test('a secret under any stack of encodings is masked', async () => {
  const encoders = [
    (text: string) => JSON.stringify({ data: text }),
    (text: string) => `a=1&data=${encodeURIComponent(text)}`,
    (text: string) => String(new URLSearchParams({ data: text })),
    (text: string) =>
      `<a>${text.replaceAll('&', '&amp;').replaceAll('"', '&quot;').replaceAll('<', '&lt;')}</a>`,
    (text: string) => `data: ${btoa(text)}`,
  ];
  const documents = [
    `{"password":"${MARKER}"}`,
    `a=1&db_pass=${MARKER}`,
    `<Secret>${MARKER}</Secret>`,
  ];
  await using mock = await createMock({ onUnmatched: 'allow' });
  const stacks = fc.array(fc.constantFrom(...encoders), { maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...documents), stacks, async (document, stack) => {
      const body = stack.reduce((text, encode) => encode(text), document);
      const message = await (await mock.fetch('/a', { method: 'POST', body })).text();
      expect(message).toContain('[masked]');
      expect(message).not.toContain(MARKER);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('redaction does not change a replay, in any order', async () => {
  const secret = createSecret('replay');
  const createSearch = (id: number) => ({
    url: `/search?variables=${encodeURIComponent(JSON.stringify({ id, password: secret }))}`,
  });
  const requests: RawRequest[] = [
    ...['ETH', 'BTC', 'bitcoin', 'usd-coin'].map((token) => ({ url: `/price?token=${token}` })),
    ...['theme', 'font'].map((key) => ({ url: `/setting?key=${key}&api_key=${secret}` })),
    ...['dai', 'link'].map((token) => ({ url: '/quote', ...createJsonPost({ token }) })),
    { url: '/me', headers: { cookie: `_ga=GA1.2.3; sid=${secret}` } },
    { url: '/me', headers: { cookie: '_ga=GA1.2.3' } },
    { url: '/plan', headers: { 'x-api-key': secret } },
    { url: '/plan' },
    ...['locale=de-DE', 'locale=en-US', `locale=de-DE; sid=${secret}`].map((cookie) => ({
      url: '/home',
      headers: { cookie },
    })),
    ...['blue', 'green'].map((color) => ({ url: '/banner', headers: { cookie: `ab=${color}` } })),
    createSearch(1),
    createSearch(2),
  ];
  let responseCount = 0;
  const { root, bodies } = await recordRequests(() => responseCount++, requests);
  expect(readDirectoryAsText(root).match(LEAK)).toBeNull();
  await using replay = await startMock({ root });
  for (const [index, request] of [...requests.entries()].reverse())
    expect(await fetchBody(replay.url, request), JSON.stringify(request)).toBe(bodies[index]);
});

test('a signed-in client has its own sequence of responses', async () => {
  const signedIn = { url: '/cart', headers: { cookie: `session=${createSecret('cart')}` } };
  let itemCount = 0;
  const { root } = await recordRequests(
    ({ headers }) => (headers.cookie ? ++itemCount : 0),
    [{ url: '/cart' }, signedIn, signedIn],
  );
  await using replay = await startMock({ root });
  const bodies: string[] = [];
  for (const request of [signedIn, { url: '/cart' }, signedIn])
    bodies.push(await fetchBody(replay.url, request));
  expect(bodies).toEqual(['1', '0', '2']);
});

test('each account that logged in gets its own responses', async () => {
  const users = ['ada', 'grace', 'edsger'];
  const createLogin = (user: string) => ({
    url: '/login',
    ...createJsonPost({ user, password: 'x' }),
  });
  const createRequests = (token: string) => [
    { url: '/me', headers: { authorization: `Bearer ${token}` } },
    { url: '/cart', headers: { cookie: `sid=${token}` } },
    { url: `/feed?access_token=${token}` },
  ];
  const { root } = await recordRequests(
    (request) =>
      request.url === '/login'
        ? { token: createSecret(JSON.parse(request.body).user) }
        : (users.find((user) => JSON.stringify(request).includes(createSecret(user))) ?? 'nobody'),
    [
      ...users.map(createLogin),
      ...users.toReversed().flatMap((user) => createRequests(createSecret(user))),
      { url: '/me' },
    ],
  );
  expect(readDirectoryAsText(root).match(LEAK)).toBeNull();
  await using replay = await startMock({ root });
  for (const user of users) {
    const { token } = JSON.parse(await fetchBody(replay.url, createLogin(user)));
    for (const request of createRequests(token))
      expect(await fetchBody(replay.url, request), request.url).toBe(`"${user}"`);
  }
  expect(await fetchBody(replay.url, { url: '/me' })).toBe('"nobody"');
});

test('two masked values that differ look different in a diff', async () => {
  const createParts = (secret: string) => ({
    url: `/a?token=${secret}`,
    headers: { authorization: `Bearer ${secret}` },
    body: `{"pin":"${secret}"}`,
  });
  const { url, headers, body } = createParts(`${MARKER}1`);
  const request = {
    url,
    headers: { authorization: { equalTo: headers.authorization } },
    bodyPatterns: [{ equalTo: body }, { equalToJson: body }],
  };
  await using mock = await startMock({
    onUnmatched: 'allow',
    mappings: [{ request, response: {} }],
  });
  const message = await fetchBody(mock.url, { method: 'POST', ...createParts(`${MARKER}2`) });
  const diffs = [...message.matchAll(/expected: (.*)\n *received: (.*)/g)];
  expect(diffs).toHaveLength(4);
  for (const [, expected, received] of diffs)
    expect(received).toBe(`${expected} (a masked value differs)`);
  expect(message).not.toContain(MARKER);
});

test('get_mapping masks the credentials of a proxy, and update_mapping preserves them', async () => {
  const secret = createSecret('proxy');
  const upstream = await startUpstream(({ headers }, response) =>
    response.end(headers.authorization),
  );
  const proxy = {
    request: { urlPath: '/a', headers: { 'X-Api-Key': { matches: '.+' } } },
    response: {
      proxyBaseUrl: upstream.url,
      additionalProxyRequestHeaders: { Authorization: `Bearer ${secret}` },
    },
  };
  const login = { request: { url: '/login' }, response: { body: `{"token":"${secret}","n":1}` } };
  const root = createTempRoot({ 'mappings/proxy.json': proxy, 'mappings/login.json': login });
  await using mock = await startMock({ root });
  const agent = await connectMcpClient(mock.mcpUrl);
  const outputs: unknown[] = [];
  for (const { id } of (await agent.call('list_mappings')).mappings) {
    const text = JSON.stringify(await agent.call('get_mapping', { id }));
    const mapping = JSON.parse(text.replace('"/a"', '"/b"').replace(':1}', ':2}'));
    outputs.push(mapping, await agent.call('delete_mapping', { id }));
    for (const dryRun of [true, false])
      outputs.push(await agent.call('update_mapping', { id, mapping, dryRun }));
  }
  expect(JSON.stringify(outputs).match(LEAK)).toBeNull();
  expect(JSON.stringify(outputs)).toContain('{"matches":".+"}');
  expect(await fetchBody(mock.url, { url: '/b', headers: { 'x-api-key': 'a' } })).toBe(
    `Bearer ${secret}`,
  );
  expect(await fetchBody(mock.url, { url: '/login' })).toBe(`{"token":"${secret}","n":2}`);
});
