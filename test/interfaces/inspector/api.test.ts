import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { startMock } from 'mockwright';
import type { MockOptions } from 'mockwright';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isPrivatePath } from '../../../src/features/share/gateway/private-paths.js';
import { MaskedDocument } from '../../../src/interfaces/inspector/masked-document.js';
import { fetchText, sendRawRequest } from '../../helpers/http.js';
import { createTempRoot, readFiles } from '../../helpers/temp-directory.js';
import type { Files } from '../../helpers/temp-directory.js';
import { ACCESS_TOKEN, createInspectorClient, PASSWORD, postJson, SHOP_FILES } from './shop.js';

async function startInspectedMock(files: Files = {}, options: MockOptions = {}) {
  const root = createTempRoot(files);
  const mock = await startMock({ root, persist: true, ...options });
  onTestFinished(() => mock.stop());
  const call = createInspectorClient(mock);
  const listRows = async (): Promise<any[]> => (await call('listTraffic')).rows;
  const getLastEntry = async () => call('getEntry', { id: (await listRows()).at(-1).id });
  const openMapping = async (search: string, scenario = 'default') => {
    const { mappings } = await call('listMappings', { search });
    return call('openMapping', { id: mappings[0].id, scenario });
  };
  return { mock, root, call, listRows, getLastEntry, openMapping };
}

describe('access', () => {
  const LOGIN_FILES = {
    'trafficparrot.gui.login.properties':
      'reader: one,traffic-parrot-gui-role\neditor: two,traffic-parrot-gui-role,traffic-parrot-gui-edit-role',
    'trafficparrot.properties': 'trafficparrot.gui.security.mode=LOGIN_PROPERTIES',
  };
  const createLoginHeader = (login: string) => ({ authorization: `Basic ${btoa(login)}` });

  test('the page is only on the management port, and names no other resource', async () => {
    const { mock } = await startInspectedMock();
    const response = await fetch(`${mock.managementUrl}/__inspector`);
    expect(response.headers.get('content-security-policy')).toMatch(
      /^default-src 'none'.*frame-ancestors 'none'/,
    );
    expect(await response.text()).not.toMatch(/<script src|@import|url\(|href="http/);
    expect((await fetch(`${mock.url}/__inspector`)).status).toBe(404);
    expect(['/__inspector', '/api/%5F_inspector/api/x'].map(isPrivatePath)).toEqual([true, true]);
  });

  test.each([
    [{ origin: 'https://other.test' }, 403],
    [{ origin: 'http://localhost:5173' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'same-site' }, 403],
    [{ host: 'rebound.test', origin: 'http://rebound.test' }, 403],
    [{ 'x-forwarded-for': '127.0.0.1' }, 403],
    [{ 'content-type': 'text/plain' }, 400],
  ])('a write with %o is rejected', async (headers, expectedStatus) => {
    const allowedOrigins = ['http://localhost:5173'];
    const { mock } = await startInspectedMock({}, { mcp: { allowedOrigins } });
    await fetchText(`${mock.url}/a`);
    const { status } = await sendRawRequest(mock.managementUrl, {
      method: 'POST',
      url: '/__inspector/api/resetMock',
      headers: { 'content-type': 'application/json', ...headers },
      body: '{}',
    });
    expect([status, mock.requests().length]).toEqual([expectedStatus, 1]);
  });

  test('a user without the edit role can only read, also with a token', async () => {
    const mcp = { authenticator: 'BEARER_TOKEN', token: 'a-token' } as const;
    const { mock, call } = await startInspectedMock(LOGIN_FILES, { mcp });
    const pageUrl = `${mock.managementUrl}/__inspector`;
    expect((await fetch(pageUrl)).headers.get('www-authenticate')).toContain('Basic');
    await expect(call('getOverview')).rejects.toThrow('401');
    const headers = createLoginHeader('reader:one');
    expect((await fetch(pageUrl, { headers })).status).toBe(403);
    await expect(createInspectorClient(mock, headers)('listTraffic')).rejects.toThrow('no token');
    const callAs = (login: string) =>
      createInspectorClient(mock, { ...createLoginHeader(login), 'x-mockwright-token': 'a-token' });
    expect(await callAs('reader:one')('getOverview')).toMatchObject({ canEdit: false });
    const writes = 'replayRequest previewMapping saveMapping setState selectScenario resetMock';
    for (const name of [...writes.split(' '), 'openFailedTest'])
      await expect(callAs('reader:one')(name)).rejects.toThrow(/403.*gui-edit-role/);
    expect(await callAs('editor:two')('resetMock')).toEqual({});
  });

  test('an invalid call gets a clear error', async () => {
    const { call } = await startInspectedMock();
    await expect(call('constructor')).rejects.toThrow('404');
    await expect(call('getEntry', { id: 1 })).rejects.toThrow(/422: getEntry.*string/s);
    await expect(call('getEntry', { id: 'a' })).rejects.toThrow('no longer in the journal');
  });
});

describe('traffic', () => {
  test('a cursor yields only changes, and the ranges follow eviction and reset', async () => {
    const { mock, call } = await startInspectedMock({}, { journalLimit: 2 });
    const { promise, resolve } = Promise.withResolvers<void>();
    mock.stub('GET /slow').reply(201).delayUntil(promise);
    const response = fetchText(`${mock.url}/slow`);
    await mock.waitForRequest('GET /slow');
    const first = await call('listTraffic');
    expect(first.rows).toMatchObject([{ url: '/slow', scenario: 'default' }]);
    expect(first.rows[0]).not.toHaveProperty('duration');
    expect((await call('listTraffic', { after: first.cursor })).rows).toEqual([]);
    resolve();
    await response;
    const second = await call('listTraffic', { after: first.cursor });
    expect(second.rows).toMatchObject([{ status: 201, duration: expect.any(Number) }]);
    for (const path of ['/a', '/b']) await fetchText(mock.url + path);
    expect(await call('listTraffic', { after: second.cursor })).toMatchObject({
      rows: [{ url: '/a', isUnmatched: true }, { url: '/b' }],
      retainedRanges: [[2, 3]],
      evictedCount: 1,
    });
    const afterRestart = await call('listTraffic', { after: { feedId: 'other', revision: 99 } });
    expect(afterRestart.rows).toHaveLength(2);
    mock.reset();
    expect((await call('listTraffic')).retainedRanges).toEqual([]);
  });

  test('a cancelled request has a duration and no status', async () => {
    const { mock, listRows } = await startInspectedMock();
    mock.stub('GET /never').reply(200).delay(Infinity);
    const abortController = new AbortController();
    const response = fetch(`${mock.url}/never`, { signal: abortController.signal });
    await mock.waitForRequest('GET /never');
    abortController.abort();
    await expect(response).rejects.toThrow();
    await vi.waitUntil(async () => (await listRows())[0].duration !== undefined);
    expect((await listRows())[0]).not.toHaveProperty('status');
  });

  test.each([
    [
      'application/json',
      '{"id":12345678901234567890}',
      { text: '{\n  "id": 12345678901234567890\n}' },
    ],
    ['application/xml', '<a><b>1</b></a>', { text: '<a>\n  <b>1</b>\n</a>\n' }],
    ['application/x-www-form-urlencoded', 'a=1+2', { fields: [['a', '1 2']] }],
    [
      'application/x-ndjson',
      '1\n2\n',
      { events: [{ data: { text: '1' } }, { data: { text: '2' } }] },
    ],
    ['image/png', Buffer.from([0x89, 0, 0xff]), { format: 'binary', byteCount: 3 }],
    [
      'application/json',
      JSON.stringify(Array(50_000).fill(1)),
      { format: 'json', isTruncated: true },
    ],
    ['application/json', '['.repeat(20_000) + ']'.repeat(20_000), { byteCount: 40_000 }],
  ])('formats a compressed body of the type %s (%#)', async (contentType, body, expected) => {
    const { mock, getLastEntry } = await startInspectedMock();
    mock.stub('POST /a').reply(204);
    const headers = { 'content-type': contentType, 'content-encoding': 'gzip' };
    await fetchText(`${mock.url}/a`, { method: 'POST', headers, body: gzipSync(body) });
    const { request } = await getLastEntry();
    expect(request.body).toMatchObject(expected);
    expect(request.headers).toContainEqual(['content-encoding', 'gzip']);
  });

  test('no call returns a secret, even one that only another request identifies', async () => {
    const { mock, call, listRows, openMapping } = await startInspectedMock(SHOP_FILES);
    await postJson(`${mock.url}/login`, { user: 'ada', password: PASSWORD });
    await postJson(`${mock.url}/orders`, { note: PASSWORD });
    await postJson(`${mock.url}/charges?s=${ACCESS_TOKEN}`, { amount: 1200, currency: PASSWORD });
    await postJson(`${mock.url}/a/${ACCESS_TOKEN}`, {}, { 'x-trace': ACCESS_TOKEN });
    const rows = await listRows();
    const results = [rows, await openMapping('login')];
    results.push(await call('listResourceItems', { path: '/orders', page: 0 }));
    for (const { id } of rows) {
      results.push(await call('getEntry', { id }), await call('draftMapping', { entryId: id }));
      for (const kind of ['curl', 'stub']) results.push(await call('getSnippet', { id, kind }));
    }
    expect(JSON.stringify(results)).not.toMatch(new RegExp(`${ACCESS_TOKEN}|${PASSWORD}`));
    expect(rows.at(-1).url).toBe('/a/[masked]');
    const { target, text } = await call('draftMapping', { entryId: rows.at(-1).id });
    await call('saveMapping', { target, text });
    expect((await postJson(`${mock.url}/a/${ACCESS_TOKEN}`, {})).status).toBe(200);
  });

  test('a replay sends the real values, and reads a stream that never ends', async () => {
    const { mock, call, listRows } = await startInspectedMock();
    mock.stub('POST /login').sse(['a'], { end: 'hold' });
    const headers = { authorization: `Bearer ${ACCESS_TOKEN}` };
    const body = JSON.stringify({ password: PASSWORD });
    await (await fetch(`${mock.url}/login`, { method: 'POST', headers, body })).body!.cancel();
    const { id } = await call('replayRequest', { id: (await listRows())[0].id });
    expect((await listRows())[1]).toMatchObject({ id, status: 200 });
    expect(mock.requests()[1]).toMatchObject({ headers, text: body });
  });

  test('a stream that is still open shows each event as it is sent', async () => {
    const { mock, getLastEntry } = await startInspectedMock();
    const source = new PassThrough();
    mock.stub('GET /feed').reply(200, source, { 'content-type': 'text/event-stream' });
    const reader = (await fetch(`${mock.url}/feed`)).body!.getReader();
    for (const count of [1, 2]) {
      source.write(`data: {"access_token":"${ACCESS_TOKEN}"}\n\n`);
      await reader.read();
      const { events } = (await getLastEntry()).response.body;
      expect(events).toMatchObject(
        Array(count).fill({ data: { text: '{\n  "access_token": "[masked]"\n}' } }),
      );
    }
    await reader.cancel();
  });

  test('a gRPC call shows its status and its JSON, and can be replayed', async () => {
    const { mock, call, listRows, getLastEntry } = await startInspectedMock({
      'grpc/shop.proto':
        'syntax = "proto3"; service Shop { rpc Get(Order) returns (Order); } message Order { string id = 1; }',
    });
    mock.stubGrpc('Shop/Get').replyError('NOT_FOUND').reply({ id: '7' });
    const headers = { 'content-type': 'application/grpc-web+proto' };
    const body = Buffer.from([0, 0, 0, 0, 3, 0x0a, 1, 0x37]);
    await fetchText(`${mock.url}/Shop/Get`, { method: 'POST', headers, body });
    await call('replayRequest', { id: (await listRows())[0].id });
    expect((await listRows()).map(({ grpcError }) => grpcError)).toEqual(['NOT_FOUND', undefined]);
    const expectedMessage = { body: { text: '{\n  "id": "7"\n}' } };
    expect(await getLastEntry()).toMatchObject({
      request: expectedMessage,
      response: expectedMessage,
    });
  });

  test('lists WebSocket messages, masked, and explains an unmatched one', async () => {
    const { mock, call, listRows, getLastEntry } = await startInspectedMock();
    mock
      .stubWebSocket('/feed')
      .onMessage({ json: { type: 'login' } })
      .reply({ ok: true });
    const socket = new WebSocket(`${mock.url.replace('http', 'ws')}/feed`);
    await once(socket, 'open');
    socket.send(JSON.stringify({ type: 'login', password: PASSWORD }));
    await once(socket, 'message');
    socket.send(JSON.stringify({ type: 'logim', note: PASSWORD }));
    await mock.waitForMessage('/feed', { json: { type: 'logim' } });
    const rows = await listRows();
    expect(rows.map(({ direction, status }) => direction ?? status)).toEqual([
      101,
      'received',
      'sent',
      'received',
    ]);
    const handshake = await call('getEntry', { id: rows[0].id });
    const message = await getLastEntry();
    expect(handshake.webSocket.messages).toHaveLength(3);
    expect(message.webSocket.explanation).toContain('expected: "login"');
    expect(JSON.stringify([rows, handshake, message])).not.toContain(PASSWORD);
    await expect(call('replayRequest', { id: rows[0].id })).rejects.toThrow('needs a client');
  });
});

describe('editing a mapping', () => {
  const USERS_FILE = `{
  // Two accounts
  "request": { "urlPath": "/users", "headers": { "Authorization": { "equalTo": "Bearer ${ACCESS_TOKEN}" } } },
  "response": { "status": 200, "jsonBody": { "total": 10.0, "id": 12345678901234567890, "users": [
    { "name": "ada", "password": "${PASSWORD}" },
    { "name": "bob", "password": "battery-staple-7" }
  ] } }
}`;
  const FILES = { 'mappings/users.json': USERS_FILE };

  test('preserves secrets, long numbers and comments, also if an item is removed', async () => {
    const { mock, root, call, openMapping } = await startInspectedMock(FILES);
    const { target, text } = await openMapping('users');
    expect(text).toContain('"Bearer [masked:1]"');
    const editedText = text.replace(/\{\s*"name": "ada".*?\},/s, '');
    expect(await call('previewMapping', { target, text: editedText })).toMatchObject({
      file: expect.stringMatching(/mappings\/users\.json$/),
    });
    expect(readFiles(root)).toEqual(FILES);
    await call('saveMapping', { target, text: editedText });
    const headers = { authorization: `Bearer ${ACCESS_TOKEN}` };
    expect(await fetchText(`${mock.url}/users`, { headers })).toBe(
      '{"total":10.0,"id":12345678901234567890,"users":[{"name":"bob","password":"battery-staple-7"}]}',
    );
    expect(readFileSync(join(root, 'mappings/users.json'), 'utf8')).toContain('// Two accounts');
    await expect(call('saveMapping', { target, text })).rejects.toThrow('has changed since');
  });

  test.each([
    ['"status": 200', '"status": "ok"', 'response.status'],
    ['"status": 200,', '"status": 200', /the mapping:\d+:\d+: invalid JSON: a comma is missing/],
    ['"ada"', '"ada [masked:2]"', 'saving would display its value'],
    ['"password": "[masked:2]"', '"note": "[masked:2]"', 'saving would display its value'],
    ['"status": 200', '"status": "[masked:2]"', 'but is "[masked]"'],
    ['[masked:2]', '[masked:9]', "not one of this mapping's masks"],
    ['[masked:2]', '[masked:2', "not one of this mapping's masks"],
    ['[masked:2]', '[masked]', 'marks a masked or truncated value'],
  ])('rejects %s changed to %s, and writes nothing', async (before, after, expectedMessage) => {
    const { root, call, openMapping } = await startInspectedMock(FILES);
    const { target, text } = await openMapping('users');
    const edit = { target, text: text.replace(before, after) };
    await expect(call('saveMapping', edit)).rejects.toThrow(expectedMessage);
    expect(readFiles(root)).toEqual(FILES);
  });

  test('changes an inherited mapping in its owner, and never a stub or a resource', async () => {
    const { mock, root, call, openMapping } = await startInspectedMock(SHOP_FILES);
    mock.selectScenario('outage');
    mock.stub('GET /code').reply(() => ({ status: 200 }));
    const { target, text } = await openMapping('charge', 'outage');
    await call('saveMapping', { target, text: text.replace('201', '202') });
    expect(readFiles(root)['mappings/charge.json']).toContain('202');
    for (const search of ['/code', '/orders']) {
      const document = await openMapping(search, 'outage');
      await expect(call('saveMapping', document)).rejects.toThrow(document.readOnlyReason);
    }
  });

  test('any document is restored exactly from its masked text', async () => {
    const secretField = fc.record({
      password: fc.oneof(fc.string(), fc.integer(), fc.constant('[masked:1]')),
      body: fc.string().map((token) => JSON.stringify({ access_token: token })),
    });
    await fc.assert(
      fc.property(fc.array(fc.oneof(secretField, fc.jsonValue({ maxDepth: 2 }))), (jsonBody) => {
        const document = new MaskedDocument({ response: { jsonBody } });
        expect(document.restoreSecrets(document.text)).toBe(document.originalText);
        document.assertSecretsStayMasked(document.text, { response: { jsonBody } });
      }),
      { seed: 21, numRuns: 100 },
    );
  });
});
