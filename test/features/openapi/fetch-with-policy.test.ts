import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { createFeatureHost } from '../../../src/control/create-mock.js';
import { generateMappings } from '../../../src/features/openapi/generate/mappings.js';
import { fetchWithPolicy, REAL_NETWORK } from '../../../src/features/openapi/fetch-with-policy.js';
import { resolveSettings } from '../../../src/storage/settings/resolve.js';
import { LIMITS } from '../../../src/support/limits.js';
import { createTempDirectory } from '../../helpers/temp-directory.js';
import { createResponseSpec, createDocument, createJsonContent, writeSpec } from './support.js';

// `resolve` and `connect` are mocked for every test, so connections go only to this file's servers.
const hostHeaders: (string | undefined)[] = [];
const server = createServer(({ url, headers }, response) => {
  hostHeaders.push(headers.host);
  if (url === '/moved') response.writeHead(302, { location: '/cat.json' }).end();
  else if (url === '/large') response.end(Buffer.alloc(LIMITS.fetchedBytes + 1, 'a'));
  else if (url === '/slow') response.write('a');
  else if (url === '/cat.json') response.end('{"name":"Tom"}');
  else if (url === '/schemas/cat.yaml') response.end('properties: { age: { $ref: age.yaml } }');
  else if (url === '/schemas/age.yaml') response.end('const: 3');
  else if (url === '/local.yaml') response.end(`$ref: file://${localFilePath}`);
  else response.writeHead(404).end();
}).listen(0, '127.0.0.1');
await once(server, 'listening');
afterAll(() => server.close().closeAllConnections());

const PUBLIC_ADDRESS = '93.184.215.14';
const ALLOW_POLICY = { enabled: true, allowedHosts: ['Files.test'] };
const localFilePath = join(
  createTempDirectory({
    'api.json': createResponseSpec(createJsonContent({ $ref: 'http://files.test/local.yaml' })),
    'secret.json': { const: 1 },
  }),
  'secret.json',
);

const realConnect = REAL_NETWORK.connect.bind(REAL_NETWORK);
const resolveSpy = vi.spyOn(REAL_NETWORK, 'resolve');
const connectSpy = vi.spyOn(REAL_NETWORK, 'connect');
const stderrSpy = vi.spyOn(process.stderr, 'write');

beforeEach(() => {
  hostHeaders.length = 0;
  stderrSpy.mockClear().mockReturnValue(true);
  resolveSpy.mockClear().mockResolvedValue([PUBLIC_ADDRESS]);
  connectSpy.mockClear().mockImplementation((url) => {
    const localUrl = new URL(url);
    localUrl.port = String((server.address() as AddressInfo).port);
    return realConnect(localUrl, '127.0.0.1');
  });
});

const fetchUrl = (url: string, policy = ALLOW_POLICY) => fetchWithPolicy(new URL(url), policy);
const getLogOutput = () => stderrSpy.mock.calls.join('');

describe('fetchWithPolicy', () => {
  test('connects to the validated address, with one DNS lookup and the host name in the Host header', async () => {
    expect(await fetchUrl('http://files.test/cat.json')).toEqual({
      outcome: 'fetched',
      bytes: Buffer.from('{"name":"Tom"}'),
    });
    expect(resolveSpy.mock.calls).toEqual([['files.test']]);
    expect(connectSpy.mock.calls.map(([, address]) => address)).toEqual([PUBLIC_ADDRESS]);
    expect(hostHeaders).toEqual([expect.stringMatching(/^files\.test:/)]);
  });

  test.each([
    ['http://files.test/a', { ...ALLOW_POLICY, enabled: false }, 'importfromurl.enabled'],
    ['http://other.test/a', ALLOW_POLICY, 'importfromurl.allowedHosts'],
    ['http://sub.files.test/a', ALLOW_POLICY, 'importfromurl.allowedHosts'],
    ['http://files.test@other.test/a', ALLOW_POLICY, 'importfromurl.allowedHosts'],
    ['ftp://files.test/a', ALLOW_POLICY, 'only http and https'],
    ['http://0x7f.1/a', { enabled: true, allowedHosts: ['127.0.0.1'] }, 'loopback'],
    ['http://[::1]/a', { enabled: true, allowedHosts: ['::1'] }, 'loopback'],
  ])('rejects %s under %j without a DNS lookup', async (url, policy, reason) => {
    expect(await fetchUrl(url, policy)).toEqual({
      outcome: 'rejected',
      reason: expect.stringContaining(reason),
    });
    expect([resolveSpy.mock.calls, connectSpy.mock.calls]).toEqual([[], []]);
  });

  const INTERNAL_ADDRESSES =
    '127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1 169.254.169.254 100.100.100.200 168.63.129.16 224.0.0.1 :: ::1 fe80::1 fd00:ec2::254 ::ffff:10.0.0.1 ::a00:1 64:ff9b::a00:1 2002:a00:1::';
  test.each(INTERNAL_ADDRESSES.split(' '))(
    'rejects an allowed host that also resolves to %s',
    async (address) => {
      resolveSpy.mockResolvedValue([PUBLIC_ADDRESS, address]);
      expect(await fetchUrl('http://files.test/cat.json')).toMatchObject({ outcome: 'rejected' });
      expect(connectSpy).not.toHaveBeenCalled();
    },
  );

  test('sends the host name, not the address, as the TLS server name', async () => {
    const names: string[] = [];
    const tlsServer = createTlsServer({
      SNICallback: (name, done) => done(new Error(String(names.push(name)))),
    }).listen(0, '127.0.0.1');
    await once(tlsServer, 'listening');
    const { port } = tlsServer.address() as AddressInfo;
    connectSpy.mockImplementation((url) => realConnect(url, '127.0.0.1'));
    expect(await fetchUrl(`https://files.test:${port}/a`)).toMatchObject({ outcome: 'failed' });
    tlsServer.close();
    expect(names).toEqual(['files.test']);
  });

  test('follows no redirect', async () => {
    expect(await fetchUrl('http://files.test/moved')).toEqual({
      outcome: 'failed',
      reason: 'HTTP 302, and redirects are not followed',
    });
    expect(hostHeaders).toHaveLength(1);
  });

  test('times out on a slow body and on a slow DNS lookup', async () => {
    const fetchWithShortTimeout = () =>
      fetchWithPolicy(new URL('http://files.test/slow'), ALLOW_POLICY, {
        ...REAL_NETWORK,
        timeoutMs: 30,
      });
    expect(await fetchWithShortTimeout()).toEqual({
      outcome: 'failed',
      reason: 'timed out after 30 ms',
    });
    resolveSpy.mockReturnValue(new Promise(() => {}));
    expect(await fetchWithShortTimeout()).toEqual({
      outcome: 'failed',
      reason: 'timed out after 30 ms',
    });
  });
});

describe('generateMappings', () => {
  const createExternalExample = (externalValue: string) =>
    createJsonContent({}, { examples: { one: { externalValue } } });
  const generateFromFile = (file: string, importFromUrl?: object) =>
    generateMappings(createFeatureHost(resolveSettings({ importFromUrl }, 'test')), file);

  test('fetches an externalValue once when a body and a header share it', async () => {
    const url = 'http://files.test/cat.json';
    const headers = { 'X-Cat': { examples: { one: { externalValue: url } } } };
    const { mappings, warnings } = await generateFromFile(
      writeSpec(createResponseSpec({ ...createExternalExample(url), headers })),
      ALLOW_POLICY,
    );
    expect(mappings[0].response).toMatchObject({
      body: '{"name":"Tom"}',
      headers: { 'X-Cat': '{"name":"Tom"}' },
    });
    expect([warnings, hostHeaders.length, getLogOutput()]).toEqual([[], 1, '']);
  });

  test('fetches nothing by default: one warning counts the placeholders and lists ten', async () => {
    const paths = Array.from({ length: 12 }, (_unused, n) => [
      `/${n}`,
      { get: { responses: { 200: createExternalExample(`http://files.test/${n}`) } } },
    ]);
    const { mappings, warnings } = await generateFromFile(
      writeSpec(createDocument(Object.fromEntries(paths))),
    );
    expect(mappings[0].response.body).toMatch(
      /^mockwright could not fetch externalValue: http:\/\/files\.test\/0 \(fetching is off.*\)$/,
    );
    expect(warnings).toEqual([
      expect.stringMatching(/^12 externalValue examples could not be fetched/),
    ]);
    expect(warnings[0].match(/could not fetch externalValue/g)).toHaveLength(10);
    expect(getLogOutput()).toContain(
      'WARN Refused to fetch externalValue from http://files.test/11: fetching is off',
    );
    expect(resolveSpy).not.toHaveBeenCalled();
  });

  test('logs a failed fetch with credentials masked', async () => {
    const { mappings } = await generateFromFile(
      writeSpec(createResponseSpec(createExternalExample('http://files.test/gone?token=CANARY'))),
      ALLOW_POLICY,
    );
    expect(mappings[0].response.body).toBe(
      'mockwright could not fetch externalValue: http://files.test/gone?token=[masked] (HTTP 404)',
    );
    expect(getLogOutput()).toBe(
      '[mockwright] WARN Failed to fetch externalValue from http://files.test/gone?token=[masked]: HTTP 404\n',
    );
  });

  test('warns of an oversized example, and rejects an oversized $ref', async () => {
    const { mappings, warnings } = await generateFromFile(
      writeSpec(createResponseSpec(createExternalExample('http://files.test/large'))),
      ALLOW_POLICY,
    );
    expect(mappings[0].response.body).toMatch(/^mockwright could not fetch .*larger than 10 MiB/);
    expect(warnings).toEqual([expect.stringContaining('it is larger than 10 MiB')]);
    await expect(
      generateFromFile(
        writeSpec(createResponseSpec(createJsonContent({ $ref: 'http://files.test/large' }))),
        ALLOW_POLICY,
      ),
    ).rejects.toThrow('is larger than 10 MiB');
  });

  test('reads a relative externalValue only inside the directory of the specification', async () => {
    const directory = createTempDirectory({
      'secret.txt': 'CANARY',
      'api/cat.txt': 'Tom',
      'api/inside.json': createResponseSpec(createExternalExample('cat.txt')),
      'api/outside.json': createResponseSpec(createExternalExample('../secret.txt')),
    });
    const generateBody = async (name: string) =>
      (await generateFromFile(join(directory, 'api', name))).mappings[0].response.body;
    expect(await generateBody('inside.json')).toBe('Tom');
    expect(await generateBody('outside.json')).toContain(
      "(it is outside the specification's directory",
    );
  });

  test('applies the fetch policy to a remote $ref, which cannot read a local file', async () => {
    const file = writeSpec(
      createResponseSpec(createJsonContent({ $ref: 'http://files.test/schemas/cat.yaml' })),
    );
    await expect(generateFromFile(file)).rejects.toThrow('cannot be read: fetching is off');
    expect((await generateFromFile(file, ALLOW_POLICY)).mappings[0].response.jsonBody).toEqual({
      age: 3,
    });
    await expect(
      generateFromFile(join(localFilePath, '../api.json'), ALLOW_POLICY),
    ).rejects.toThrow('only http and https');
  });
});
