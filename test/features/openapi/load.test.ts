import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createMock } from 'mockwright';
import { describe, expect, test } from 'vitest';
import { runCli } from '../../helpers/process.js';
import { createTempDirectory, createTempRoot } from '../../helpers/temp-directory.js';
import {
  createResponseSpec,
  createDocument,
  createJsonContent,
  createTestMock,
  writeSpec,
  SHOP_TEXT,
} from './support.js';

async function fetchGeneratedBody(file: string, path = '/it', options = {}) {
  const { mock, sendRequest } = await createTestMock();
  await mock.generate(file, options);
  return (await sendRequest(path)).json();
}

test.each([
  ['a byte-order mark and CRLF', 'shop.yaml', `\uFEFF${SHOP_TEXT.replaceAll('\n', '\r\n')}`],
  ['an upper-case extension, spaces and accents', 'my spéc #1/SHOP.YML', SHOP_TEXT],
  ['no extension', 'shop', `---\n${SHOP_TEXT}`],
  [
    'an unquoted version and no info',
    'shop.yaml',
    SHOP_TEXT.replace('3.1.0', '3.1').replace(/info.*\n/, ''),
  ],
])('a file with %s generates the same response', async (_name, file, text) => {
  expect(await fetchGeneratedBody(writeSpec(text, file), '/v2/orders/1')).toEqual({
    id: 7,
    total: 12.5,
    state: 'paid',
  });
});

test('YAML parses dates and "no" as strings, and supports anchors and merge keys', async () => {
  const text = `openapi: 3.0.0
x-base: &base { day: 2024-05-01, country: no }
paths: { /it: { get: { responses: { 200: { content: { application/json: { example: { <<: *base, n: 1 } } } } } } } }`;
  expect(await fetchGeneratedBody(writeSpec(text, 'api.yaml'))).toEqual({
    day: '2024-05-01',
    country: 'no',
    n: 1,
  });
});

describe('a document in several files', () => {
  const cat = { $ref: '../schemas/my%20cat.yaml#/Cat' };
  const files = {
    'openapi/api.json': createDocument({ '/it': { $ref: 'paths/it.json' } }),
    'openapi/paths/it.json': { get: { responses: { 200: createJsonContent(cat) } } },
    'openapi/schemas/my cat.yaml': `Cat: { required: [age], properties: { age: { $ref: '#/Age' }, sibling: { $ref: '#/Cat' } } }\nAge: { type: integer, minimum: 3 }`,
    'openapi/api.json~': 'left by an editor',
    'openapi/.api.json.swp': 'left by an editor',
    'openapi/README.md': 'openapi: notes',
  };

  test('is used for generation and for contract checks', async () => {
    const { mock, sendRequest, getFailureText } = await createTestMock({
      root: createTempRoot(files),
    });
    await mock.generate('api.json');
    expect(await (await sendRequest('/it')).json()).toEqual({ age: 3, sibling: { age: 3 } });
    mock.stub('GET /it').reply(200, { age: 4, sibling: { age: 2 } });
    await sendRequest('/it');
    expect(getFailureText()).toContain('$.sibling.age');
  });

  test('reads nothing outside its directory, by path or by symbolic link, unless refRoot allows it', async () => {
    const directory = createTempDirectory({
      'shared/cat.json': { example: 'CANARY' },
      'api/up.json': createResponseSpec(createJsonContent({ $ref: '../shared/cat.json' })),
      'api/linked.json': createResponseSpec(createJsonContent({ $ref: 'link.json' })),
    });
    symlinkSync(join(directory, 'shared/cat.json'), join(directory, 'api/link.json'));
    for (const name of ['api/up.json', 'api/linked.json']) {
      await expect(fetchGeneratedBody(join(directory, name))).rejects.toThrow(
        /outside the specification's directory; refRoot.*GET \/it 200/,
      );
      expect(await fetchGeneratedBody(join(directory, name), '/it', { refRoot: directory })).toBe(
        'CANARY',
      );
    }
  });

  test('may refer by $id and $anchor', async () => {
    const schemas = {
      Cat: {
        $id: 'https://schemas.invalid/cat',
        properties: {
          a: { $ref: '#/$defs/A' },
          b: { $ref: '#bee' },
          c: { $ref: '#/components/schemas/C' },
        },
        $defs: { A: { const: 1 }, B: { $anchor: 'bee', const: 2 } },
      },
      C: { const: 3 },
    };
    const content = createResponseSpec(createJsonContent({ $ref: 'https://schemas.invalid/cat' }), {
      openapi: '3.1.0',
      components: { schemas },
    });
    expect(await fetchGeneratedBody(writeSpec(content))).toEqual({ a: 1, b: 2, c: 3 });
  });

  test('treats a $ref in an example as data', async () => {
    const example = { $ref: 'elsewhere.json' };
    expect(
      await fetchGeneratedBody(writeSpec(createResponseSpec(createJsonContent({}, { example })))),
    ).toEqual(example);
  });
});

const aliasLevels = Array.from(
  { length: 12 },
  (_unused, level) => `l${level + 1}: &l${level + 1} [${Array(9).fill(`*l${level}`).join()}]`,
);
const deeplyNestedJson = `${'['.repeat(600)}${']'.repeat(600)}`;

test.each([
  [
    'an alias bomb',
    'api.yaml',
    ['openapi: 3.0.0', 'l0: &l0 [lol]', ...aliasLevels].join('\n'),
    /api\.yaml: its YAML aliases/,
  ],
  ['a cyclic alias', 'api.yaml', 'openapi: 3.0.0\na: &a { b: *a }', /api\.yaml.*alias/],
  [
    'invalid YAML',
    'api.yaml',
    'openapi: 3.0.0\npaths:\n\t/a: 1',
    /api\.yaml:3:1: this is not valid YAML: tab/,
  ],
  [
    'a duplicate key',
    'api.yaml',
    'openapi: 3.0.0\npaths:\n  /a: {}\n  /a: {}',
    /api\.yaml:4:3: .*duplicate/,
  ],
  ['invalid JSON', 'api.json', '{\n"openapi": "3.0.0"\n"paths": {}}', /api\.json:3/],
  ['UTF-16', 'api.json', Buffer.from('\uFEFF{}', 'utf16le'), /is not UTF-8/],
  ['an empty file', 'api.json', ' \n', /api\.json is empty/],
  [
    'a file that is not an OpenAPI document',
    'api.json',
    { request: {} },
    /not an OpenAPI document/,
  ],
  ['an unsupported version', 'api.json', { openapi: '4.0.0' }, /declares the version "4.0.0"/],
  [
    'a deep example',
    'api.json',
    JSON.stringify(createResponseSpec(createJsonContent({}, { example: 'X' }))).replace(
      '"X"',
      deeplyNestedJson,
    ),
    /may nest 500 levels/,
  ],
  [
    'a $ref to itself',
    'api.json',
    createResponseSpec({ $ref: '#/paths/~1it/get/responses/200' }),
    /resolves only to itself/,
  ],
  [
    'a schema that includes itself',
    'api.json',
    createResponseSpec(createJsonContent({ $ref: '#/a' }), { a: { allOf: [{ $ref: '#/a' }] } }),
    /includes itself.*GET \/it 200/,
  ],
  [
    'a missing file',
    'api.json',
    createResponseSpec(createJsonContent({ $ref: 'cat.json' })),
    /"cat\.json" cannot be read: no such file/,
  ],
])('%s is rejected with its cause', async (_name, file, content, expected) => {
  await expect(fetchGeneratedBody(writeSpec(content, file))).rejects.toThrow(expected);
});

describe('a file in the openapi directory', () => {
  test.each([
    ['no bytes', 'api.yaml', '', /is empty/],
    ['only white space', 'api.json', ' \n', /is empty/],
    ['only a comment', 'api.yaml', '# TODO\n', /not an OpenAPI document|not valid YAML/],
    ['an empty object', 'api.json', '{}', /not an OpenAPI document/],
    ['null', 'api.json', 'null', /not an OpenAPI document/],
    ['truncated JSON', 'api.json', '{"open', /api\.json:1/],
    ['an error page', 'api.yaml', '<html>Not Found</html>', /not an OpenAPI document/],
    ['a Git LFS pointer', 'api.yml', 'version lfs/v1\noid sha256:ab\nsize 9\n', /not an OpenAPI/],
    ['no version', 'v2/untitled.yaml', 'paths: { /a: {} }', /not an OpenAPI document/],
    ['an empty version', 'untitled.yaml', 'openapi:\ninfo: {}', /not an OpenAPI document/],
    ['no paths', 'api.yaml', 'openapi: 3.0.3\ninfo: { title: A }', /has no "paths"/],
    ['null paths', 'api.yaml', 'openapi: 3.0.3\npaths:', /has no "paths"/],
    ['binary data', 'api.yaml', Buffer.from([0xff, 0xfe, 0]), /is not UTF-8/],
  ])('with %s is an error, also beside a valid document', async (_name, file, content, reason) => {
    for (const otherFiles of [{}, { 'openapi/shop.yaml': SHOP_TEXT }]) {
      const root = createTempRoot({ ...otherFiles, [`openapi/${file}`]: content });
      const mockPromise = createMock({ root });
      await expect(mockPromise).rejects.toThrow(reason);
      await expect(mockPromise).rejects.toThrow(`openapi/${file}`);
    }
  });

  test('that is not a document is an error if there is no document', async () => {
    const root = createTempRoot({ 'openapi/api.json': { message: 'Not Found' } });
    await expect(createMock({ root })).rejects.toThrow('api.json is not an OpenAPI document');
  });

  test.each(['openapi', 'openapi/api.yaml'])(
    'behind the dangling link %s is an error',
    async (link) => {
      const root = createTempRoot(link === 'openapi' ? {} : { 'openapi/README.md': '' });
      symlinkSync('missing', join(root, link));
      await expect(createMock({ root })).rejects.toThrow(/symbolic link/);
    },
  );

  test('that is empty fails mockwright check', async () => {
    const { code, stdout } = await runCli([
      'check',
      '--root',
      createTempRoot({ 'openapi/api.yaml': '' }),
    ]);
    expect([code, stdout]).toEqual([1, expect.stringContaining('api.yaml is empty')]);
  });

  test('may be an unused schema, or an example with any content', async () => {
    const examples = { empty: { externalValue: 'examples/empty.json' } };
    const root = createTempRoot({
      'openapi/api.json': createResponseSpec(createJsonContent({ type: 'object' }, { examples })),
      'openapi/examples/empty.json': '{}',
      'openapi/unused.yaml': 'Cat: { type: object }',
    });
    const { mock, sendRequest } = await createTestMock({ root });
    await mock.generate('api.json');
    expect(await (await sendRequest('/it')).json()).toEqual({});
  });
});

test('createMock rejects an invalid openapi option', async () => {
  const root = createTempRoot({ 'openapi/shop.yaml': SHOP_TEXT });
  await expect(createMock({ root, openapi: 'shop.yml' })).rejects.toThrow(
    'Did you mean "shop.yaml"?',
  );
  await expect(createMock({ root, openapi: { fil: 'a' } as object })).rejects.toThrow(
    'Did you mean "file"?',
  );
  await expect(createMock({ openapi: { basePath: '/v2' } })).rejects.toThrow('names no file');
});
