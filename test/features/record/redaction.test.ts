import { gzipSync } from 'node:zlib';
import { createMock, startMock } from 'mockwright';
import { afterEach, expect, test, vi } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { sendRawRequest } from '../../helpers/http.js';
import type { RawRequest } from '../../helpers/http.js';
import { readDirectoryAsText, readMappings, createJsonPost, startUpstream } from './support.js';

afterEach(() => void vi.restoreAllMocks());

const createPost = (type: string, body: string | Buffer) => ({
  method: 'POST',
  headers: { 'content-type': type },
  body,
});
const createFormPost = (body: string) => createPost('application/x-www-form-urlencoded', body);
const LONG_SECRET = 'CANARY0123456789abcdef';
const NON_SECRET_JSON = JSON.stringify({
  errors: ['password: required', 'Basic authentication failed'],
  required: ['password', 'email'],
  access: 'read',
  userKey: 'ada',
  partitionKey: '0123456789abcdef0',
  code: '0123456789abcdef1',
});

/**
 * Each factory embeds `secret` in one part of a request. The upstream echoes the entire request.
 */
const REQUEST_FACTORIES: Record<string, (secret: string) => Partial<RawRequest>> = {
  bearer: (secret) => ({ headers: { authorization: `Bearer ${secret}` } }),
  basic: (secret) => ({ headers: { authorization: `Basic ${btoa(`ada:${secret}`)}` } }),
  otherScheme: (secret) => ({
    headers: { authorization: `OAuth oauth_token="${encodeURIComponent(secret)}"` },
  }),
  vendorHeader: (secret) => ({ headers: { 'x-mashape-key': encodeURIComponent(secret) } }),
  vendorQuery: (secret) => ({ url: `?appid=${secret.replace('/', '')}`.replace('+', '') }),
  oauthJson: (secret) => createJsonPost({ client_id: 'a', code: secret }),
  telegram: (secret) => ({ url: `/bot123456789:${secret.replace(/\W/g, '').repeat(3)}/getMe` }),
  slack: (secret) => ({
    url: `/services/T0000000A/B0000000A/${secret.replace(/\W/g, '').repeat(2)}`,
  }),
  cookie: (secret) => ({ headers: { cookie: `lang=en; sid=${secret}` } }),
  header: (secret) => ({ headers: { 'x-api-key': secret } }),
  longerHeader: (secret) => ({ headers: { 'x-api-token-id': secret } }),
  tuple: (secret) =>
    createJsonPost({
      headers: [
        ['accept', '*/*'],
        ['x-api-key', secret],
      ],
    }),
  tupleInText: (secret) => createPost('text/plain', `send(["password", "${secret}"])`),
  flatPairs: (secret) => createJsonPost(['host', 'a', 'x-api-key', encodeURIComponent(secret)]),
  xmlRpc: (secret) =>
    createPost(
      'text/xml',
      `<member><name>password</name>\n<value>\n<string>${secret}</string></value></member>`,
    ),
  xmlRpcReversed: (secret) =>
    createPost('text/xml', `<member><value>${secret}</value><name>api_key</name></member>`),
  customHeader: (secret) => ({ headers: { 'x-tenant': secret } }),
  query: (secret) => ({ url: `?page=2&api_key=${encodeURIComponent(secret)}` }),
  nestedUrl: (secret) => ({
    url: `?next=${encodeURIComponent(`/a?token=${encodeURIComponent(secret)}`)}`,
  }),
  jsonInQuery: (secret) => ({
    url: `?variables=${encodeURIComponent(JSON.stringify({ password: secret }))}`,
  }),
  path: (secret) => ({
    url: `/${encodeURIComponent(secret)}/x`,
    headers: { 'x-auth-token': secret },
  }),
  pathAfterName: (secret) => ({ url: `/tokens-of/token/${encodeURIComponent(secret)}` }),
  customPattern: (secret) => ({ url: `/hook${secret.replace(/\W/g, '')}` }),
  form: (secret) => createFormPost(`user=ada&token=${encodeURIComponent(secret)}`),
  oauth: (secret) =>
    createFormPost(`grant_type=authorization_code&code=${encodeURIComponent(secret)}`),
  json: (secret) => createJsonPost({ user: { name: 'ada', password: `"${secret}\\` } }),
  jsonList: (secret) => createJsonPost({ apiKeys: [secret, `${secret}b`] }),
  jsonPair: (secret) => createJsonPost([{ name: 'password', value: secret }]),
  jsonObject: (secret) => createJsonPost({ token: { value: secret } }),
  jsonInJson: (secret) => createJsonPost({ payload: JSON.stringify({ secret }) }),
  graphql: (secret) => createJsonPost({ query: `mutation {\n login(password: "${secret}") }` }),
  gzip: (secret) => ({
    method: 'POST',
    headers: { 'content-encoding': 'gzip' },
    body: gzipSync(JSON.stringify({ secret })),
  }),
  xml: (secret) => createPost('text/xml', `<login>\n<Password>${secret}</Password></login>`),
  latin1: (secret) =>
    createPost('text/plain; charset=iso-8859-1', Buffer.from(`é token=${secret}`, 'latin1')),
  multipart: (secret) =>
    createPost(
      `multipart/form-data; boundary=b${secret.length}`,
      [
        '',
        '\r\nContent-Disposition: form-data; name="user"\r\n\r\nada\r\n',
        `\r\nContent-Disposition: form-data; name="password"\r\n\r\n${secret}\r\n`,
        '--',
      ].join(`--b${secret.length}`),
    ),
};

function createRequest(name: string, secret: string): RawRequest {
  const request = REQUEST_FACTORIES[name]!(secret);
  return { ...request, url: `/${name}${request.url ?? ''}` };
}

async function recordRequests(target: string, requests: RawRequest[], rules = {}) {
  const root = createTempRoot();
  const log = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  const mock = await startMock({ root, record: { target, allowInCI: true, ...rules } });
  for (const request of requests) await sendRawRequest(mock.url, request);
  mock.verify();
  await mock.stop();
  return { root, summary: log.mock.calls.join() };
}

test('no file contains a secret from any part of a request, and replay accepts any other value', async () => {
  const upstream = await startUpstream((request, response) => {
    void request.toArray().then((chunks) => {
      const body = request.headers['content-encoding'] ? '' : String(Buffer.concat(chunks));
      const login = atob(/^Basic (.*)/.exec(request.headers.authorization ?? '')?.[1] ?? '');
      response.end(
        JSON.stringify({ saw: [request.url, body, login, ...Object.values(request.headers)] }),
      );
    });
  });
  const names = Object.keys(REQUEST_FACTORIES);
  const requests = names.map((name, index) => createRequest(name, `CANARY+${index}/0123456789=`));
  const { root, summary } = await recordRequests(upstream.url, requests, {
    redact: ['X-Tenant', /(?<=hook)\w+/],
  });

  expect(
    readDirectoryAsText(root).match(/.{0,40}(canary|Q0FOQVJZ|YWRhOkNBTkFSW).{0,40}/gi),
  ).toBeNull();
  expect(summary).not.toMatch(/canary/i);
  for (const location of [
    'request header authorization',
    'request cookie sid',
    'request form token',
    'request body password',
  ]) {
    expect(summary).toContain(location);
  }
  await using replay = await startMock({ root });
  for (const name of names)
    await sendRawRequest(replay.url, createRequest(name, 'another-secret-1'));
  await sendRawRequest(replay.url, { url: '/form', ...createFormPost('user=grace&token=x') });
  await sendRawRequest(replay.url, { url: '/query?page=2&api_key=x&more=1' });
  expect(replay.unmatched().map(({ url }) => url)).toEqual([
    '/form',
    '/query?page=2&api_key=x&more=1',
  ]);
});

test('no file contains a secret from a response, even one that is detected only later', async () => {
  const responses: Record<string, [object, string | Buffer]> = {
    '/early/CANARY-late-1': [{}, Buffer.from('\0\xffCANARY-late-1', 'latin1')],
    '/login': [
      { 'Content-Type': 'application/json' },
      '{"access_token":"CANARY-late-1","pin":1234,"nextPageToken":"p2","key":"PROJ-1","signature":"Ada","tokens":{"access":"CANARY-0123456789"}}',
    ],
    '/cookie': [{ 'Set-Cookie': ['a=CANARY; HttpOnly', 'b=CANARY'], 'X-Auth-Token': 'CANARY' }, ''],
    '/redirect': [{ Location: '/back?code=CANARY0123456789abc&state=1#id_token=CANARY' }, ''],
    '/page': [{}, '<input type="hidden" name="_csrf" value="CANARY">'],
    '/jwt': [{}, 'take eyJCANARY.CANARY.CANARY'],
    '/wide': [
      { 'Content-Type': 'application/json; charset=utf-16' },
      Buffer.from('{"token":"CANARY"}', 'utf16le'),
    ],
    '/wide-be': [{}, Buffer.from('\ufeff{"token":{"value":"CANARY"}}', 'utf16le').swap16()],
    '/events': [{}, 'data: {"client_secret":{"value":"CANARY"}}\n\n'],
    '/lines': [{}, '{}\n{"Value":"CANARY","Type":"x","Name":"DB_PASSWORD"}\n'],
    '/settings': [{}, `password: CANARY1\nsecret = CANARY2\ntoken = "CANARY"\n{'pwd': 'CANARY'}`],
    '/markup': [
      {},
      '<input value="CANARY" name="_csrf" data-a="{&quot;token&quot;:&quot;CANARY&quot;}">',
    ],
    '/shapes': [
      {},
      `glpat-${LONG_SECRET} AIza${LONG_SECRET} -----BEGIN PRIVATE KEY-----\nCANARY\n-----END`,
    ],
    '/names': [
      {},
      `{"accessJwt":"CANARY","secrets":{"A":"${LONG_SECRET}a"},"masterKey":"${LONG_SECRET}b"}`,
    ],
    '/oauth/token': [{}, `${LONG_SECRET}c`],
    '/spellings': [{ 'X-Token': 'CANARY/9' }, `CANARY\\/9 CANARY%2f9 ${btoa('CANARY/9')}`],
    '/plain': [{}, NON_SECRET_JSON],
    '/large': [{}, JSON.stringify({ rows: 'x'.repeat(50_000), client_secret: 'CANARY' })],
  };
  const upstream = await startUpstream((request, response) => {
    const [headers, body] = responses[request.url!]!;
    response.writeHead(200, { ...headers }).end(body);
  });
  const { root } = await recordRequests(
    upstream.url,
    Object.keys(responses).map((url) => ({ url })),
    { keep: ['signature'] },
  );

  expect(readDirectoryAsText(root).replaceAll('\0', '')).not.toMatch(/canary|Q0FOQVJZ/i);
  expect(readMappings(root)).toHaveLength(Object.keys(responses).length);
  await using replay = await createMock({ root });
  expect(await (await replay.fetch('/login')).json()).toEqual({
    access_token: 'REDACTED',
    pin: 0,
    nextPageToken: 'p2',
    key: 'PROJ-1',
    signature: 'Ada',
    tokens: { access: 'REDACTED' },
  });
  expect(await (await replay.fetch('/plain')).text()).toBe(NON_SECRET_JSON);
  expect((await replay.fetch('/early/REDACTED')).status).toBe(200);
});
