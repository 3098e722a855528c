import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { createMock, startMock } from 'mockwright';
import { describe, expect, test } from 'vitest';
import { getRejection, useFailingResolver } from '../../helpers/network.js';
import { startUpstreamApi, UPSTREAM_BODY } from '../transport-fixtures.js';

const ORIGINS = ['https://api.shop.test', 'http://api.shop.test', 'https://*.s3.test:8443'];
const mappings = [{ request: { urlPath: '/who' }, response: { body: 'mock' } }];
const lookups = useFailingResolver();

const COMMANDS: Record<string, (url: string) => string[]> = {
  'Node fetch': (url) => [
    'node',
    '-e',
    'fetch(process.argv[1]).then(async (r) => { if (!r.ok) throw r.status; console.log(await r.text()) })',
    url,
  ],
  'node:https': (url) => [
    'node',
    '-e',
    `require('${url.split(':')[0]}').get(process.argv[1], (r) => { if (r.statusCode > 299) throw r.statusCode; r.pipe(process.stdout) })`,
    url,
  ],
  curl: (url) => ['curl', '--silent', '--show-error', '--fail', '--http1.1', url],
  Python: (url) => [
    'python3',
    '-c',
    'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).read().decode())',
    url,
  ],
};

async function runCommand(
  [file, ...args]: string[],
  variables: Record<string, string | undefined>,
) {
  const env = { ...process.env, ...variables };
  return (await promisify(execFile)(file!, args, { env, timeout: 20_000 })).stdout.trim();
}

describe.each(Object.entries(COMMANDS))('%s', (_name, createCommand) => {
  test("reaches the intercepted origins and the mock's URL", async () => {
    await using mock = await startMock({ intercept: ORIGINS, mappings });
    const env = await mock.getProxyEnv();
    for (const origin of [ORIGINS[0], ORIGINS[1], 'https://a.b.s3.test:8443', mock.url])
      expect(await runCommand(createCommand(`${origin}/who`), env)).toBe('mock');
    expect(mock.requests()).toHaveLength(4);
    mock.verify();
  });

  test('reaches an allowed host, and no other', async () => {
    using local = await startUpstreamApi();
    await using mock = await createMock({
      intercept: ORIGINS,
      allowedHosts: ['search.local.test'],
    });
    const env = await mock.getProxyEnv();
    const allowedUrl = local.origin.replace('127.0.0.1', 'search.local.test');
    expect(await runCommand(createCommand(allowedUrl), env)).toBe(UPSTREAM_BODY);
    for (const url of ['https://api.shpo.test/who', 'http://api.shpo.test/who']) {
      await getRejection(runCommand(createCommand(url), env));
      expect(mock.verify).toThrow(
        /from a child process: the host api.shpo.test is not mocked. The nearest/,
      );
      mock.reset();
    }
    expect(lookups).toEqual(['search.local.test']);
  });
});

test('the proxy refuses a loopback server that allowedHosts does not name', async () => {
  using local = await startUpstreamApi();
  await using mock = await createMock({ intercept: ORIGINS });
  const env = { ...(await mock.getProxyEnv()), NO_PROXY: '', no_proxy: '' };
  await getRejection(runCommand(COMMANDS['curl']!(local.origin), env));
  expect(local.paths).toEqual([]);
});

test('a fault resets the connection, and a rejected certificate fails the test', async () => {
  await using mock = await createMock({ intercept: ORIGINS });
  const env = await mock.getProxyEnv();
  const command = COMMANDS['curl']!(`${ORIGINS[0]}/who`);
  mock.stub('GET /who').fault('ECONNRESET');
  expect((await getRejection(runCommand(command, env))).stderr).toMatch(/reset/);
  mock.verify();
  await getRejection(runCommand(command, { https_proxy: env['https_proxy'] }));
  await expect
    .poll(() => getRejection(Promise.try(mock.verify)))
    .toHaveProperty('message', expect.stringContaining('rejected the certificate'));
});

test('only a certificate is on disk, until the mock stops', async () => {
  const mock = await createMock({ intercept: ORIGINS, mappings });
  const env = await mock.getProxyEnv();
  await runCommand(COMMANDS['curl']!(`${ORIGINS[0]}/who`), env);
  const file = env['SSL_CERT_FILE']!;
  expect(readdirSync(dirname(file))).toEqual(['ca.pem']);
  expect(readFileSync(file, 'utf8').match(/BEGIN .*/g)).toEqual(['BEGIN CERTIFICATE-----']);
  expect(new URL(env['HTTPS_PROXY']!).hostname).toBe('127.0.0.1');
  await mock.stop();
  expect(existsSync(dirname(file))).toBe(false);
  await expect(mock.getProxyEnv()).rejects.toThrow('it has stopped');
});
