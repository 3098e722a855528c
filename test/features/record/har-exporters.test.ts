import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { createMock, startMock } from 'mockwright';
import { beforeAll, expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';
import { runCli } from '../../helpers/process.js';
import { readDirectoryAsText, startUpstream } from './support.js';

const toHarPairs = (headers: object) =>
  Object.entries(headers).map(([name, value]) => ({ name, value: String(value) }));
const decodeAsLatin1 = (bytes: string | Buffer) => Buffer.from(bytes).toString('latin1');
const createXml = (charset: string) => `<?xml version="1.0" encoding="${charset}"?><a>é</a>`;
const CSV = { 'content-type': 'text/csv' };
const JSON_TYPE = { 'content-type': 'application/json' };
const MULTIPART = { 'content-type': 'multipart/form-data; boundary=b' };

function createResponseEntry(
  url: string,
  headers: object,
  content: object,
  status = 200,
  method = 'GET',
) {
  return {
    request: { method, url: new URL(url, 'https://a.test').href },
    response: { status, headers: toHarPairs(headers), content },
  };
}

function createUploadEntry(path: string, headers: object, postData: object, text = 'ok') {
  const { request, response } = createResponseEntry(path, {}, { text }, 200, 'POST');
  return { request: { ...request, headers: toHarPairs(headers), postData }, response };
}

/** Each case is a name, the response headers, the HAR `content`, and the expected body. */
const RESPONSE_CASES: [string, object, object, string | Buffer][] = [
  ['windows-1252', CSV, { text: 'â‚¬ 5', size: 5 }, '€ 5'],
  ['latin-1', { 'content-encoding': 'gzip' }, { text: decodeAsLatin1('€ 5'), size: 25 }, '€ 5'],
  ['by-length', { ...CSV, 'content-length': 2 }, { text: 'éa' }, Buffer.of(0xe9, 0x61)],
  ['size-in-characters', CSV, { text: 'éa', size: 2 }, 'éa'],
  ['garbled-at-source', CSV, { text: 'Ã©', size: 4 }, 'Ã©'],
  ['garbled-json', JSON_TYPE, { text: '["Ã©"]' }, '["Ã©"]'],
  ['narrowed', {}, { text: btoa('é'), encoding: 'base64', size: 2 }, 'é'],
  ['xml', { 'content-type': 'text/xml' }, { text: createXml('ISO-8859-1') }, createXml('UTF-8')],
];

const BINARY = Buffer.of(8, 150, 1, 255);
const ZIPPED = gzipSync('{"a":1}');
const UPLOAD_CASES: [string, Record<string, string>, string, Buffer][] = [
  ['binary', {}, decodeAsLatin1(BINARY), BINARY],
  ['text', CSV, decodeAsLatin1('é'), Buffer.from('é')],
  ['charset', { 'content-type': 'text/plain; charset=ISO-8859-1' }, 'é', Buffer.of(0xe9)],
  ['zipped', { ...JSON_TYPE, 'content-encoding': 'gzip' }, decodeAsLatin1(ZIPPED), ZIPPED],
];

const COOKIES = 'a=CANARY-1; Expires=Wed, 21 Oct 2037 07:28:00 GMT, b=CANARY-2; Path=/, c=CANARY-3';
const entries = [
  ...RESPONSE_CASES.map(([name, headers, content]) =>
    createResponseEntry(`/${name}`, headers, content),
  ),
  ...UPLOAD_CASES.map(([name, headers, text, { length }]) =>
    createUploadEntry(`/${name}`, { ...headers, 'content-length': length }, { text }),
  ),
  ...['one', 'two'].map((value) => {
    const file = { name: 'file', fileName: 'a.gif', value: 'R0lG' };
    return createUploadEntry(
      '/fields',
      MULTIPART,
      { params: [file, { name: 'note', value }] },
      value,
    );
  }),
  createResponseEntry('/cookies', { 'set-cookie': COOKIES }, { text: 'ok' }),
  createResponseEntry('/head', { 'content-length': 79 }, {}, 200, 'HEAD'),
  createResponseEntry('/moved', { location: '/x' }, { mimeType: 'application/json' }, 302),
  createResponseEntry(
    '/untyped',
    {},
    { mimeType: 'application/x-unknown-content-type', text: 'ok' },
  ),
  createResponseEntry('http://a.test:443', {}, { text: 'tls' }, 200, 'CONNECT'),
  createResponseEntry('http://b.test:443', {}, { text: 'tls' }, 200, 'CONNECT'),
  createResponseEntry('/cached', {}, { text: '' }, 304),
  createResponseEntry(
    '/broken',
    { ...JSON_TYPE, 'content-length': 99 },
    { text: '{"a":', size: 5 },
  ),
  createResponseEntry('/padded', CSV, { text: 'a'.repeat(2 ** 20).padEnd(2 ** 20 + 9, '\0') }),
  createResponseEntry(
    '/zstd',
    { 'content-encoding': 'zstd' },
    { text: 'KLUv/QA=', encoding: 'base64' },
  ),
];

const root = createTempRoot({ '../a.har': { log: { entries } } });
let skipped: Record<string, string[]>;

beforeAll(async () => {
  const args = ['import', 'a.har', '--scenario', 'default', '--json'];
  ({ skipped } = JSON.parse((await runCli(args, { cwd: join(root, '..') })).stdout));
});

test.each(RESPONSE_CASES)(
  'a response body is preserved: %s',
  async (name, _headers, _content, bytes) => {
    await using mock = await createMock({ root });
    const body = await (await mock.fetch(`/${name}`)).arrayBuffer();
    expect(Buffer.from(body)).toEqual(Buffer.from(bytes));
  },
);

test.each(UPLOAD_CASES)(
  'an upload matches its original bytes: %s',
  async (name, headers, _text, body) => {
    await using mock = await createMock({ root });
    expect((await mock.fetch(`/${name}`, { method: 'POST', headers, body })).status).toBe(200);
  },
);

test('multipart fields that were saved as a list select the response', async () => {
  await using mock = await createMock({ root });
  const body = new FormData();
  body.set('file', new Blob(['x']), 'other.gif');
  body.set('note', 'two');
  expect(await (await mock.fetch('/fields', { method: 'POST', body })).text()).toBe('two');
});

test('the headers are those that the API sent', async () => {
  await using mock = await startMock({ root });
  const fetchHeaders = async (path: string, method = 'GET') =>
    (await fetch(mock.url + path, { method, redirect: 'manual' })).headers;
  expect((await fetchHeaders('/cookies')).getSetCookie()).toEqual([
    'a=REDACTED',
    'b=REDACTED; Path=/',
    'c=REDACTED',
  ]);
  expect((await fetchHeaders('/head', 'HEAD')).get('content-length')).toBe('79');
  expect((await fetchHeaders('/moved')).get('content-type')).toBeNull();
  expect((await fetchHeaders('/untyped')).get('content-type')).toBeNull();
});

test('entries that cannot be replayed are skipped, with the reason', () => {
  expect(Object.entries(skipped)).toEqual([
    [expect.stringContaining('tunnels'), [expect.any(String), expect.any(String)]],
    [expect.stringContaining('cache'), ['GET https://a.test/cached']],
    [
      expect.stringContaining('truncated'),
      ['GET https://a.test/broken', 'GET https://a.test/padded'],
    ],
    [expect.stringContaining('zstd'), ['GET https://a.test/zstd']],
  ]);
});

test('cookies that a gateway joined are all redacted', async () => {
  const upstream = await startUpstream((_request, response) =>
    response.setHeader('set-cookie', 'a=CANARY-1; Path=/, b=CANARY-2; Path=/,c=CANARY-3').end(),
  );
  const recordingRoot = createTempRoot({});
  const mock = await startMock({
    root: recordingRoot,
    record: { target: upstream.url, allowInCI: true },
  });
  await fetch(`${mock.url}/login`);
  await mock.stop();
  expect(readDirectoryAsText(recordingRoot)).toContain(
    'a=REDACTED; Path=/, b=REDACTED; Path=/,c=REDACTED',
  );
});
