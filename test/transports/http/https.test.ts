import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import { Agent, fetch } from 'undici';
import { expect, test, vi } from 'vitest';
import { readFiles, REPOSITORY, createTempDirectory } from '../../helpers/temp-directory.js';
import { startServeCommand } from '../../helpers/process.js';

const createTrustOptions = (ca: string) => ({ dispatcher: new Agent({ connect: { ca } }) });

test('the certificate verifies for 127.0.0.1 and localhost, also with a fake system time', async () => {
  vi.setSystemTime(0);
  await using mock = await startMock({ https: true }).finally(() => vi.useRealTimers());
  mock.stub({ request: { scheme: 'https', urlPath: '/safe' }, response: { body: 'yes' } });
  expect(mock.url).toMatch(/^https:\/\/127\.0\.0\.1:/);
  for (const origin of [mock.url, mock.url.replace('127.0.0.1', 'localhost')])
    expect(await (await fetch(`${origin}/safe`, createTrustOptions(mock.ca))).text()).toBe('yes');
  await expect(fetch(`${mock.url}/safe`)).rejects.toMatchObject({
    cause: { code: 'UNABLE_TO_VERIFY_LEAF_SIGNATURE' },
  });
  expect(new X509Certificate(mock.ca).ca).toBe(true);
  expect('getMetadata' in Reflect).toBe(false);
});

test('one CA certifies all mocks, with streams and faults as on a plain socket', async () => {
  await using first = await startMock({ https: true });
  await using mock = await startMock({ https: true });
  const options = createTrustOptions(first.ca);
  mock.stub('GET /live').sse(['a']);
  expect(await (await fetch(`${mock.url}/live`, options)).text()).toBe('data: a\n\n');
  for (const fault of [
    'CONNECTION_RESET_BY_PEER',
    'EMPTY_RESPONSE',
    'RANDOM_DATA_THEN_CLOSE',
  ] as const) {
    mock.stub('GET /broken').fault(fault);
    await expect(fetch(`${mock.url}/broken`, options)).rejects.toThrow('fetch failed');
  }
});

test('stop() does not wait for a client that never finishes its handshake', async () => {
  const mock = await startMock({ https: true });
  const socket = connect(Number(new URL(mock.url).port), '127.0.0.1').resume();
  await once(socket, 'connect');
  await fetch(mock.url, createTrustOptions(mock.ca));
  await Promise.all([mock.stop(), once(socket, 'close')]);
  expect(socket.destroyed).toBe(true);
});

test('serve --https saves the CA certificate for other processes', async () => {
  const cwd = createTempDirectory({
    'mocks/mappings/a.json': { request: {}, response: { body: 'yes' } },
  });
  const server = await startServeCommand(['--https'], { cwd });
  const ca = readFiles(cwd)['.mockwright/ca.pem'];
  expect(await (await fetch(server.url, createTrustOptions(ca))).text()).toBe('yes');
  expect((await server.stop()).stderr).toContain('must trust .mockwright/ca.pem');
});

test('the package contains no private key', () => {
  const files = Object.entries(readFiles(join(REPOSITORY, '.tmp/node_modules/mockwright')));
  expect(files.length).toBeGreaterThan(10);
  const filesWithKeys = files.filter(([, text]) =>
    /PRIVATE KEY-----(\s|\\n)*[\w+/]{40}/.test(text),
  );
  expect(filesWithKeys.map(([name]) => name)).toEqual([]);
});
