import {
  brotliCompressSync,
  deflateRawSync,
  deflateSync,
  gzipSync,
  zstdCompressSync,
} from 'node:zlib';
import { createMock, startMock } from 'mockwright';
import { describe, expect, test } from 'vitest';
import { sendRawRequest } from '../helpers/http.js';
import { createTempRoot } from '../helpers/temp-directory.js';

const ENCODINGS: [string, (bytes: Buffer) => Buffer][] = [
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['DEFLATE', deflateRawSync],
  ['br', brotliCompressSync],
  ['zstd', zstdCompressSync],
  ['br, zstd', (bytes) => zstdCompressSync(brotliCompressSync(bytes))],
];
const schema = { type: 'object', required: ['id'], properties: { id: { type: 'integer' } } };
const responses = { 200: { description: 'OK', content: { 'application/json': { schema } } } };
const root = createTempRoot({
  'openapi/api.json': { openapi: '3.1.0', paths: { '/order': { get: { responses } } } },
});

describe.each(ENCODINGS)('Content-Encoding: %s', (encoding, compress) => {
  const encodeJson = (value: object) => compress(Buffer.from(JSON.stringify(value)));
  const headers = { 'content-type': 'application/json', 'content-encoding': encoding };

  test('a request matches a JSON stub', async () => {
    await using mock = await startMock();
    mock.stub('POST /order', { json: { id: 7 } }).reply(201);
    const request = { method: 'POST', url: '/order', headers, body: encodeJson({ id: 7 }) };
    expect((await sendRawRequest(mock.url, request)).status).toBe(201);
  });

  test('mock.fetch decodes a response, and the contract check reads it', async () => {
    await using mock = await createMock({ root });
    mock.stub('GET /order').reply(200, encodeJson({ id: 7 }), headers);
    expect(await (await mock.fetch('/order')).json()).toEqual({ id: 7 });
    mock.verify();

    mock.stub('GET /order').reply(200, encodeJson({ id: 'seven' }), headers);
    await mock.fetch('/order');
    expect(mock.verify).toThrow(/\$\.id\s+expected: an integer/);
  });
});

test('a zstd request that expands past the body limit is rejected', async () => {
  await using mock = await startMock();
  const body = zstdCompressSync(Buffer.alloc(65 * 1024 * 1024));
  const headers = { 'content-encoding': 'zstd' };
  expect((await sendRawRequest(mock.url, { method: 'POST', url: '/', headers, body })).status).toBe(
    413,
  );
  expect(mock.verify).toThrow('once decompressed');
});
