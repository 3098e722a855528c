import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Validator } from '@cfworker/json-schema';
import { createMock } from 'mockwright';
import { expect, test } from 'vitest';
import { CASES } from '../../conformance/replay.js';
import { REPOSITORY, createTempRoot } from '../../helpers/temp-directory.js';
import type { Files } from '../../helpers/temp-directory.js';

const ID = '5f0c2b7e-1d3a-4c6b-9e8f-0a1b2c3d4e5f';
const REQUEST = { url: '/a' };
const RESPONSE = { body: 'café' };
const MAPPING = { request: REQUEST, response: RESPONSE };
const MAPPING_JSON = JSON.stringify(MAPPING, undefined, 2);
const OTHER_MAPPING = { request: REQUEST, response: { body: 'other' } };

const createMappingFile = (content: unknown): Files => ({ 'mappings/a.json': content });

test.each<[string, Files]>([
  ['nested directories', { 'mappings/one/two/a.json': MAPPING }],
  ['a list with meta', createMappingFile({ mappings: [MAPPING], meta: { total: 1 } })],
  [
    'the fields that WireMock saves',
    createMappingFile({
      ...MAPPING,
      id: ID,
      uuid: ID,
      persistent: true,
      insertionIndex: 3,
      postServeActions: [],
    }),
  ],
  ['an id with a trailing space', createMappingFile({ ...MAPPING, id: `${ID} ` })],
  ['an extra closing brace', createMappingFile(`${MAPPING_JSON}\n}`)],
  ['a repeated key', createMappingFile(MAPPING_JSON.replace('"body"', '"body": "first", "body"'))],
  [
    'comments',
    createMappingFile(`// a\n${MAPPING_JSON.replace('"response"', '/* b */ "response"')} // c`),
  ],
  ['single quotes', createMappingFile(MAPPING_JSON.replaceAll('"', "'"))],
  [
    'an escaped apostrophe',
    createMappingFile(MAPPING_JSON.replace('{', String.raw`{"name": "Ada\'s \\'",`)),
  ],
  [
    'a byte-order mark and CRLF',
    createMappingFile(`\uFEFF${MAPPING_JSON.replaceAll('\n', '\r\n')}\r\n`),
  ],
  [
    'a comment that ends in a lone CR',
    createMappingFile(`// a\r${MAPPING_JSON.replaceAll('\n', '\r')}`),
  ],
  ['an upper-case extension, spaces and accents', { 'mappings/mes données/A B.JSON': MAPPING }],
  [
    'editor backup and system files',
    {
      ...createMappingFile(MAPPING),
      'mappings/a.json~': '{',
      'mappings/._a.json': '\0',
      'mappings/Thumbs.db': '\0',
    },
  ],
  [
    'a mapping inside __files',
    { ...createMappingFile(MAPPING), '__files/mappings/b.json': OTHER_MAPPING },
  ],
  [
    'equal mappings, of which the last file name takes precedence',
    { ...createMappingFile(OTHER_MAPPING), 'mappings/b.json': MAPPING },
  ],
  [
    'equal mappings in a list, of which the last takes precedence',
    createMappingFile({ mappings: [OTHER_MAPPING, MAPPING] }),
  ],
  [
    'equal mappings with an insertionIndex',
    {
      ...createMappingFile({ ...MAPPING, insertionIndex: 9 }),
      'mappings/b.json': { ...OTHER_MAPPING, insertionIndex: 2 },
    },
  ],
  [
    '"anything" as a body pattern',
    createMappingFile({
      request: { bodyPatterns: [{ anything: 'anything' }] },
      response: RESPONSE,
    }),
  ],
  [
    'header values as arrays',
    createMappingFile({ request: REQUEST, response: { ...RESPONSE, headers: { A: ['1', '2'] } } }),
  ],
  [
    'numbers and booleans as strings',
    createMappingFile({
      request: REQUEST,
      response: { ...RESPONSE, status: '200' },
      priority: '1',
      persistent: 'true',
      name: 7,
    }),
  ],
  [
    'null for unset fields',
    createMappingFile({ ...MAPPING, name: null, request: { ...REQUEST, headers: null } }),
  ],
  ['no request', createMappingFile({ response: RESPONSE })],
  [
    'an unknown option of an operator',
    createMappingFile({
      request: { headers: { A: { absent: true, note: 'x' } } },
      response: RESPONSE,
    }),
  ],
  [
    'other mappings that are unsupported or never match',
    createMappingFile({
      mappings: [
        MAPPING,
        { request: { url: '/b', customMatcher: { name: 'x' } } },
        { request: { url: '/c' }, response: { transformers: ['custom'] } },
        { request: { bodyPatterns: [{ matchesXPath: '/[' }] } },
        { request: { bodyPatterns: [{ matchesJsonPath: "$[?(@.a =~ '1.*')]" }] } },
      ],
    }),
  ],
])('a directory with %s loads and responds', async (_name, files) => {
  await using mock = await createMock({ root: createTempRoot(files) });
  expect(await (await mock.fetch('http://mock.test/a')).text()).toBe('café');
});

test.each<[string, unknown, string | RegExp]>([
  [
    'UTF-16',
    Buffer.from(`\uFEFF${MAPPING_JSON}`, 'utf16le'),
    'a.json is not UTF-8 text. Save it as UTF-8.',
  ],
  [
    'Windows-1252',
    Buffer.from(MAPPING_JSON, 'latin1'),
    'a.json is not UTF-8 text. Save it as UTF-8.',
  ],
  ['no content', '\r\n', 'a.json:1: it is empty.'],
  ['a trailing comma', '{\r\n"request": {},\r\n}', /a\.json:3:1: .*an extra comma/],
  [
    'two concatenated mappings',
    `${MAPPING_JSON}\n${MAPPING_JSON}`,
    'put several mappings in {"mappings": [...]}',
  ],
  [
    'a non-numeric status',
    { request: {}, response: { status: 'OK' } },
    'a.json:4: response.status must be a number, but is "OK".',
  ],
  [
    'invalid base64',
    { response: { base64Body: 'no, text' } },
    'response.base64Body must be base64',
  ],
  ['headers as an array', { request: { headers: [] } }, 'request.headers must be an object'],
  [
    'a number for an operator',
    { request: { headers: { A: { equalTo: 1 } } } },
    'request.headers.A.equalTo must be a string',
  ],
])('a file with %s is rejected with the cause', async (_name, content, message) => {
  await expect(createMock({ root: createTempRoot(createMappingFile(content)) })).rejects.toThrow(
    message,
  );
});

test('a jsonBody preserves number literals and decodes Unicode escapes', async () => {
  const file = String.raw`{"request": {}, "response": {"jsonBody": {"a": "caf\u00e9", "1": 10.0}}}`;
  await using mock = await createMock({ root: createTempRoot(createMappingFile(file)) });
  expect(await (await mock.fetch('http://mock.test/')).text()).toBe('{"a":"café","1":10.0}');
});

test('an unmatched GET is served from __files, unless the file is the body of a mapping', async () => {
  const root = createTempRoot({
    ...createMappingFile({ request: { url: '/b' }, response: { bodyFileName: './body.txt' } }),
    '__files/body.txt': 'body',
    '__files/a b.css': '{{css}}',
    '__files/api/user': '{}',
    '__files/site/index.html': '<p>',
    '__files/feed.xml': '<a/>',
    '__files/.env': 'hidden',
  });
  await using mock = await createMock({ root, templating: 'all' });
  const fetchStaticFile = async (path: string, method = 'GET') => {
    const response = await mock.fetch(`http://mock.test${path}`, { method });
    return response.ok
      ? [response.headers.get('content-type'), await response.text()]
      : response.status;
  };
  expect(await fetchStaticFile('/a%20b.css?v=1')).toEqual(['text/css', '{{css}}']);
  expect(await fetchStaticFile('/__files/api/user')).toEqual(['application/json', '{}']);
  expect(await fetchStaticFile('/feed.xml')).toEqual(['application/xml', '<a/>']);
  expect(await fetchStaticFile('/site/')).toEqual(['text/html', '<p>']);
  mock.verify();
  for (const path of [
    '/body.txt',
    '/.env',
    '/api',
    '/..%2Fmappings/a.json',
    '/%00',
    `/${'x'.repeat(300)}`,
  ])
    expect(await fetchStaticFile(path), path).toBe(404);
  expect(await fetchStaticFile('/api/user', 'POST')).toBe(404);
});

const editorValidator = new Validator(
  JSON.parse(readFileSync(join(REPOSITORY, 'dist/mapping.schema.json'), 'utf8')),
);

test('the schema for editors accepts the mappings of the conformance cases', () => {
  // These two cases contain patterns that load, but that an editor should report as invalid.
  const standardCases = CASES.filter(
    ({ name }) => !/^match\/(json\/equal|values\/operators)$/.test(name),
  );
  const mappings = standardCases.flatMap((conformanceCase) => conformanceCase.mappings ?? []);
  expect(mappings.length).toBeGreaterThan(500);
  expect(mappings.filter((mapping) => !editorValidator.is(mapping))).toEqual([]);
  expect(editorValidator.is({ $schema: 'mapping.schema.json', mappings, meta: {} })).toBe(true);
});

test.each([
  { request: { urll: '/a' }, response: {} },
  { request: {}, response: { status: 99 } },
  { request: { headers: { A: { or: [{ equalsTo: 'a' }] } } }, response: {} },
  { mappings: [{ request: {}, response: { fault: 'SLOW' } }] },
])('the schema for editors rejects %j', (document) => {
  expect(editorValidator.is(document)).toBe(false);
});
