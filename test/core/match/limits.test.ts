import { pathToFileURL } from 'node:url';
import { brotliCompressSync, constants, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { startMock } from 'mockwright';
import { afterAll, afterEach, expect, test } from 'vitest';
import { getMaxSafeLength } from '../../../src/formats/java-regex/timeout.js';
import { createTempDirectory, createTempRoot } from '../../helpers/temp-directory.js';

const mock = await startMock({ root: createTempRoot(), onUnmatched: 'allow' });
afterAll(() => mock.stop());

afterEach(async () => {
  mock.reset();
  mock.stub('GET /alive').reply(204);
  expect((await fetch(`${mock.url}/alive`)).status).toBe(204);
});

async function stubAndPost(pattern: object, body: string | Buffer, headers = {}) {
  mock.stub({ request: { urlPath: '/x', bodyPatterns: [pattern] }, response: {} });
  const response = await fetch(`${mock.url}/x`, { method: 'POST', body, headers });
  return { status: response.status, text: await response.text() };
}

test('a regex with catastrophic backtracking times out, and the error names it', async () => {
  expect(await stubAndPost({ matches: '(\\w+\\s?)+' }, `${'a'.repeat(60)}!`)).toEqual({
    status: 500,
    text: expect.stringContaining('(\\w+\\s?)+ exceeded the limit of 2000 ms'),
  });
});

test.each([
  ['(a+)+', 30],
  ['(a|aa)*b', 30],
  ['(?:(a*)b?){2,}', 30],
  ['(a{1,9}){9}', 30],
  ['a?'.repeat(30), 30],
  ['.*a.*b.*c.*d', 1000],
])('%s gets a time limit on %i characters', (source, length) => {
  expect(getMaxSafeLength(source, 0)).toBeLessThan(length);
});

test.each(['/users/[0-9]+(/.*)?', '.*/(cats|dogs)/\\d+.*', '[(+*]+(?:ab)+'])(
  '%s needs no time limit on a URL',
  (source) => expect(getMaxSafeLength(source, 0)).toBeGreaterThan(150),
);

const DEEP_JSON = `${'['.repeat(50_000)}${']'.repeat(50_000)}`;
const DEEP_XML = `${'<a>'.repeat(50_000)}${'</a>'.repeat(50_000)}`;

test.each([
  [{ equalToJson: [[]] }, DEEP_JSON],
  [{ matchesJsonPath: '$..a' }, DEEP_JSON],
  [{ matchesJsonSchema: { type: 'array', items: { $ref: '#' } } }, DEEP_JSON],
  [{ matchesJsonSchema: { items: { $ref: '#' } } }, DEEP_JSON],
  [{ equalToXml: '<a/>' }, DEEP_XML],
  [{ matchesXPath: '//a' }, DEEP_XML],
])(
  '%j does not match a body that exceeds the nesting limit, and reports the limit',
  async (pattern, body) => {
    expect(await stubAndPost(pattern, body)).toEqual({
      status: 404,
      text: expect.stringContaining('past the limit of 500 levels'),
    });
  },
);

test.each([
  [{ const: 'a' }, '"a"', 200],
  [{ const: 'a' }, '"b"', 404],
  [{ enum: [1] }, '1.0', 200],
  [{ enum: ['a'], nullable: true, type: 'string' }, 'null', 200],
  [{ required: ['x'], properties: { x: { const: 1 } } }, '"no object"', 200],
  [{ type: 'object', properties: { x: { const: 1 } } }, '{}', 200],
  [{ type: 'object', required: ['x'], properties: { x: { const: 1 } } }, '{"x":1,"y":2}', 200],
])(
  'the constant-field precheck for %j agrees with the validator on %s',
  async (kind, sentValue, status) => {
    const matchesJsonSchema = { type: 'object', required: ['kind'], properties: { kind } };
    expect(
      (await stubAndPost({ matchesJsonSchema }, `{"kind":${sentValue},"more":1}`)).status,
    ).toBe(status);
  },
);

test('XML resolves no entity, whether it references a file or expands other entities', async () => {
  const file = pathToFileURL(`${createTempDirectory({ 'canary.txt': 'canary' })}/canary.txt`);
  const pattern = { matchesXPath: "/a[contains(., 'canary')]" };
  for (const entity of [`SYSTEM "${file.href}"`, '"canary&f;&f;"']) {
    const body = `<!DOCTYPE a [<!ENTITY f "x"><!ENTITY e ${entity}>]><a>&e;</a>`;
    expect(await stubAndPost(pattern, body)).toEqual({
      status: 404,
      text: expect.stringContaining('undefined entity'),
    });
  }
});

test('a JSONPath executes no code and cannot read the prototype', async () => {
  expect(
    await stubAndPost({ matchesJsonPath: '$[?(@.constructor.constructor("1")())]' }, '{}'),
  ).toEqual({
    status: 404,
    text: expect.stringContaining('constructor() is not one of'),
  });
  expect((await stubAndPost({ matchesJsonPath: '$.__proto__.toString' }, '{}')).status).toBe(404);
});

const compressBrotliFast = (bytes: Buffer) =>
  brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 0 } });

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['deflate', deflateRawSync],
  ['br', compressBrotliFast],
])('a body in %s is matched after decompression', async (encoding, compress) => {
  const body = compress(Buffer.from('{"a":1}'));
  const response = await stubAndPost({ matchesJsonPath: '$.a' }, body, {
    'content-encoding': encoding,
  });
  expect(response.status).toBe(200);
});

test('a compression bomb is rejected', async () => {
  const compressedBody = Buffer.concat(Array(2000).fill(gzipSync(Buffer.alloc(1024 * 1024))));
  expect(
    await stubAndPost({ contains: 'a' }, compressedBody, { 'content-encoding': 'gzip' }),
  ).toEqual({
    status: 413,
    text: expect.stringContaining('over the limit of 64 MiB once decompressed'),
  });
});

test('an XPath predicate is evaluated on 30,000 siblings', async () => {
  const rows = Array.from({ length: 30_000 }, (_item, id) => `<row id="${id}"/>`).join('');
  const pattern = {
    matchesXPath: { expression: '(//row[@id > 5])[last()]/@id', equalTo: '29999' },
  };
  expect((await stubAndPost(pattern, `<rows>${rows}</rows>`)).status).toBe(200);
});

test('a JSONPath selects the same values in a large body as in a small one', async () => {
  const body = `{"order":{"total":5.0,"minimum":2},"rows":[${'{"n":1},'.repeat(40_000)}{"n":2}]}`;
  const getMatchStatus = async (matchesJsonPath: unknown, text = body) => {
    mock.reset();
    return (await stubAndPost({ matchesJsonPath }, text)).status;
  };
  expect(await getMatchStatus({ expression: '$.order.total', equalTo: '5.0' })).toBe(200);
  expect(await getMatchStatus({ expression: '$.missing', absent: true })).toBe(200);
  expect(await getMatchStatus('$.rows[?(@.n >= $.order.minimum)]')).toBe(200);
  const wrappedBody = `{"data":${body}}`;
  expect(
    await getMatchStatus({ expression: '$.data.order.total', equalTo: '5.0' }, wrappedBody),
  ).toBe(200);
  expect(await getMatchStatus({ expression: '$.data.rows[-1].n', equalTo: '2' }, wrappedBody)).toBe(
    200,
  );
  expect(await getMatchStatus('$.data.missing', wrappedBody)).toBe(404);
  expect(await getMatchStatus('$.order.total', body.slice(0, -2))).toBe(404);
});
