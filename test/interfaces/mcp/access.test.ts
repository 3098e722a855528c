import { rmSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import type { MockOptions } from 'mockwright';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { sendRawRequest } from '../../helpers/http.js';
import { connectMcpClient } from '../../helpers/mcp.js';
import { postJsonRpc, createRpcRequest } from './json-rpc-client.js';

const PING = createRpcRequest('ping');
const TOKEN = 'a-secret-of-ours';
const BEARER_OPTIONS = { authenticator: 'BEARER_TOKEN', token: TOKEN } as const;
const LOGIN_FILE = 'trafficparrot.gui.login.properties';
const BOTH_ROLES = 'traffic-parrot-gui-role,traffic-parrot-gui-edit-role';

const startedMocks: { stop(): Promise<void> }[] = [];
afterAll(() => Promise.all(startedMocks.map((mock) => mock.stop())));

async function startTrackedMock(options: MockOptions = {}) {
  const mock = await startMock(options);
  startedMocks.push(mock);
  return mock;
}

function createBasicHeader(user: string, password: string) {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

function createExpectedRejection(status: number, code: number, expectedText: string) {
  return {
    status,
    json: { id: null, error: { code, message: expect.stringContaining(expectedText) } },
  };
}

test.each([{ token: TOKEN }, { tokenFile: 'token' }])(
  'a token without its authenticator authorizes no additional caller, and logs a warning: %o',
  async (mcp) => {
    using write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    const { mcpUrl } = await startTrackedMock({ mcp });
    expect(write.mock.calls.join()).toContain('WARN A token is set but not required');
    expect(write.mock.calls.join()).not.toContain(TOKEN);
    const headers = { authorization: `Bearer ${TOKEN}`, forwarded: 'for=192.0.2.1' };
    expect((await postJsonRpc(mcpUrl, PING, headers)).status).toBe(403);
  },
);

describe('by default', async () => {
  const { mcpUrl } = await startTrackedMock();

  test('the endpoint is on loopback and needs no credentials', async () => {
    expect(new URL(mcpUrl).hostname).toBe('127.0.0.1');
    expect((await postJsonRpc(mcpUrl, PING)).status).toBe(200);
  });

  test.each(['forwarded', 'x-forwarded-for', 'X-Forwarded-Host'])(
    'a request with %s is not local',
    async (header) => {
      expect(await postJsonRpc(mcpUrl, PING, { [header]: 'proxy' })).toMatchObject(
        createExpectedRejection(403, -32001, 'trafficparrot.mcp.authenticator'),
      );
    },
  );

  test.each(['http://localhost:3000', 'null'])('the origin %s is rejected', async (origin) => {
    const response = await postJsonRpc(mcpUrl, PING, { origin });
    expect(response).toMatchObject(createExpectedRejection(403, -32002, `"${origin}"`));
    expect(response.text).toContain('trafficparrot.mcp.allowedOrigins');
    expect(response.headers).not.toHaveProperty('access-control-allow-origin');
  });

  test('an origin is rejected before the body is read', async () => {
    const headers = { origin: 'http://localhost:3000', 'content-length': 100 };
    const pendingRequest = request(mcpUrl, { method: 'POST', headers });
    const responsePromise = new Promise<any>((resolve) => pendingRequest.on('response', resolve));
    pendingRequest.flushHeaders();
    expect((await responsePromise).statusCode).toBe(403);
    pendingRequest.destroy();
  });
});

describe('allowed origins', async () => {
  const root = createTempRoot({
    'trafficparrot.properties':
      'trafficparrot.mcp.allowedOrigins=https://Client.example.com:443, http://localhost:3000',
  });
  const { mcpUrl } = await startTrackedMock({ root, mcp: BEARER_OPTIONS });
  const authorization = `Bearer ${TOKEN}`;

  test.each([
    ['https://client.EXAMPLE.com', 200],
    ['http://localhost:3000', 200],
    ['http://localhost:30001', 403],
    ['http://client.example.com', 403],
  ])('%s gets %i', async (origin, status) => {
    const response = await postJsonRpc(mcpUrl, PING, { origin, authorization });
    expect(response.status).toBe(status);
    expect(response.headers['access-control-allow-origin']).toBe(
      status === 200 ? origin : undefined,
    );
  });

  test('an allowed origin gets a preflight response, and still needs the token', async () => {
    const origin = 'http://localhost:3000';
    const headers = { origin, 'access-control-request-headers': 'authorization' };
    expect(await sendRawRequest(mcpUrl, { method: 'OPTIONS', url: '/mcp', headers })).toMatchObject(
      {
        status: 204,
        headers: { 'access-control-allow-headers': 'authorization' },
      },
    );
    expect(await postJsonRpc(mcpUrl, PING, { origin })).toMatchObject(
      createExpectedRejection(403, -32001, 'Bearer'),
    );
  });

  test('the null origin cannot be listed', async () => {
    await expect(startMock({ mcp: { allowedOrigins: ['null'] } })).rejects.toThrow('an origin');
  });
});

describe('the bearer token', async () => {
  const { mcpUrl } = await startTrackedMock({ mcp: BEARER_OPTIONS });

  test.each([undefined, '', ' '])('of %j fails startup', async (token) => {
    await expect(startMock({ mcp: { ...BEARER_OPTIONS, token } })).rejects.toThrow(
      'trafficparrot.mcp.token',
    );
  });

  test('that is not a valid header value fails startup, and is not in the message', async () => {
    await expect(startMock({ mcp: { ...BEARER_OPTIONS, token: 'geheim€' } })).rejects.toThrow(
      /^(?!.*geheim).*ASCII/,
    );
  });

  test.each([{}, { authorization: 'Bearer wrong' }, { authorization: `Bearer ${TOKEN}x` }])(
    'rejects %j without revealing the secret',
    async (headers) => {
      const response = await postJsonRpc(mcpUrl, PING, headers);
      expect(response).toMatchObject(
        createExpectedRejection(403, -32001, 'trafficparrot.mcp.token'),
      );
      expect(response.text).not.toContain(TOKEN);
    },
  );

  test('authorizes a caller that is not local', async () => {
    const headers = { authorization: `bearer ${TOKEN}`, 'x-forwarded-for': 'proxy' };
    expect((await postJsonRpc(mcpUrl, PING, headers)).status).toBe(200);
  });

  test('is required for /__admin, and allows any Host', async () => {
    const getStatus = async (headers: Record<string, string>) =>
      (await sendRawRequest(mcpUrl, { url: '/__admin/mappings', headers })).status;
    expect(await getStatus({})).toBe(403);
    expect(await getStatus({ host: 'mocks:8080', authorization: `Bearer ${TOKEN}` })).toBe(200);
  });

  test('in a file is rotated without a restart, and authorizes nobody once the file is deleted', async () => {
    const root = createTempRoot({ token: 'first\r\n' });
    const tokenFile = join(root, 'token');
    const mock = await startTrackedMock({ mcp: { authenticator: 'BEARER_TOKEN', tokenFile } });
    const getStatus = async (token: string) =>
      (await postJsonRpc(mock.mcpUrl, PING, { authorization: `Bearer ${token}` })).status;
    expect(await getStatus('first')).toBe(200);
    writeFiles(root, { token: 'second\n' });
    expect([await getStatus('first'), await getStatus('second')]).toEqual([403, 200]);
    rmSync(tokenFile);
    expect([await getStatus('second'), await getStatus('')]).toEqual([403, 403]);
  });
});

describe('the login', async () => {
  // The encoded passwords come from Jetty's own Password tool.
  const root = createTempRoot({
    'trafficparrot.properties': 'trafficparrot.gui.security.mode=LOGIN_PROPERTIES',
    [LOGIN_FILE]: [
      '\uFEFF# user: password,role,role',
      `editor: s3c:ret, ${BOTH_ROLES}`,
      'reader=s3cret,traffic-parrot-gui-role',
      'guest: s3cret,traffic-parrot-gui-edit-role',
      `nobody: ,${BOTH_ROLES}`,
      `obf: OBF:1yta1j651v8w1v9q1j8x1ytc,${BOTH_ROLES}`,
      `md5: MD5:33E1B232A4E6Fa0028A6670753749a17,${BOTH_ROLES}`,
      `crypt: CRYPT:adqtytC7ePTmI,${BOTH_ROLES}`,
      `wide-obf: OBF:U0m98U12maU0wki1vny1yf4U0nnaU12o3U101j1yf21vn4U18roU0ptvU0y28,${BOTH_ROLES}`,
      `wide-md5: MD5:83D02e399eC79c6c2e74B1371a4396Fa,${BOTH_ROLES}`,
      `wide-crypt: CRYPT:adB0QOnMH1V/o,${BOTH_ROLES}`,
    ].join('\r\n'),
  });
  const { mcpUrl } = await startTrackedMock({ root });

  test('with no file fails startup', async () => {
    const options = { root: createTempRoot(), login: { mode: 'LOGIN_PROPERTIES' } } as const;
    await expect(startMock(options)).rejects.toThrow(`${LOGIN_FILE} does not exist`);
  });

  test.each([
    {},
    { authorization: createBasicHeader('editor', 'wrong') },
    { authorization: createBasicHeader('stranger', '') },
    { authorization: createBasicHeader('nobody', '') },
    { authorization: createBasicHeader('md5', 'MD5:33E1B232A4E6Fa0028A6670753749a17') },
  ])('responds to %j with 401, the property and the file', async (headers) => {
    const response = await postJsonRpc(mcpUrl, PING, headers);
    expect(response).toMatchObject(
      createExpectedRejection(401, -32001, 'trafficparrot.gui.security.mode'),
    );
    expect(response.text).toContain(LOGIN_FILE);
    expect(response.text).not.toMatch(new RegExp(`s3c|${root}`));
    expect(response.headers['www-authenticate']).toMatch(/^Basic /);
  });

  test.each([
    ['editor', 's3c:ret'],
    ...['obf', 'md5', 'crypt'].flatMap((user) => [
      [user, 's3cret'],
      [`wide-${user}`, 'pässwörd€'],
    ]),
  ])('authorizes %s with its password only', async (user, password) => {
    const getStatus = async (sentPassword: string) =>
      (await postJsonRpc(mcpUrl, PING, { authorization: createBasicHeader(user, sentPassword) }))
        .status;
    expect([await getStatus(password), await getStatus(`x${password}`)]).toEqual([200, 401]);
  });

  test('a user without the read role gets a plain 403', async () => {
    const { status, json } = await postJsonRpc(mcpUrl, PING, {
      authorization: createBasicHeader('guest', 's3cret'),
    });
    expect(status).toBe(403);
    expect(json.message).toContain('traffic-parrot-gui-role');
    expect(json).not.toHaveProperty('error');
  });

  test('a reader lists every tool, and cannot call any that writes', async () => {
    const { client, call, callExpectingError } = await connectMcpClient(mcpUrl, {
      authorization: createBasicHeader('reader', 's3cret'),
    });
    const writeTools = (await client.listTools()).tools.filter(
      ({ annotations }) => !annotations?.readOnlyHint,
    );
    expect(writeTools.map(({ name }) => name)).toContain('select_scenario');
    for (const { name } of writeTools)
      expect(await callExpectingError(name)).toContain('traffic-parrot-gui-edit-role');
    expect(await call('list_mappings')).toMatchObject({ total: 0 });
  });

  test('guards /__admin too, where a reader may search and not change', async () => {
    const getAdminStatus = async (route: string, user?: string) => {
      const [method, path] = route.split(' ');
      const headers = user ? { authorization: createBasicHeader(user, 's3cret') } : {};
      return (await sendRawRequest(mcpUrl, { method, url: `/__admin${path}`, headers, body: '{}' }))
        .status;
    };
    expect(await getAdminStatus('GET /mappings')).toBe(401);
    expect(await getAdminStatus('GET /mappings', 'reader')).toBe(200);
    expect(await getAdminStatus('POST /requests/count', 'reader')).toBe(200);
    expect(await getAdminStatus('POST /reset', 'reader')).toBe(403);
    expect(await getAdminStatus('POST /reset', 'obf')).toBe(200);
  });

  test('the origin is checked for a user who is signed in', async () => {
    const headers = {
      authorization: createBasicHeader('obf', 's3cret'),
      origin: 'http://localhost:3000',
    };
    expect(await postJsonRpc(mcpUrl, PING, headers)).toMatchObject(
      createExpectedRejection(403, -32002, 'localhost:3000'),
    );
  });

  test('is checked before the token, and both can be sent in two headers or in one', async () => {
    const mock = await startTrackedMock({ root, mcp: BEARER_OPTIONS });
    const credentials = [createBasicHeader('obf', 's3cret'), `Bearer ${TOKEN}`];
    const getStatus = async (authorization: any) =>
      (await postJsonRpc(mock.mcpUrl, PING, { authorization })).status;
    expect([await getStatus(credentials[1]), await getStatus(credentials[0])]).toEqual([401, 403]);
    for (const authorization of [
      credentials,
      credentials.join(', '),
      credentials.toReversed().join(','),
    ])
      expect(await getStatus(authorization)).toBe(200);
  });
});
