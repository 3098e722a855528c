import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { readFiles, createTempRoot } from '../../helpers/temp-directory.js';
import type { Files } from '../../helpers/temp-directory.js';
import { runCli } from '../../helpers/process.js';

const TEMPLATED = { transformers: ['response-template'] };

function runCheck(root: string, ...flags: string[]) {
  return runCli(['check', ...flags], { cwd: join(root, '..') });
}

/** Each case is a mapping file: its name, its fields, and the expected finding, if any. */
const MAPPING_CASES: [string, any, [rule: string, line: number, text: string]?][] = [
  ['typo', { response: { bdy: 'x' } }, ['invalid', 6, 'Did you mean "body"?']],
  [
    'no-file',
    { response: { bodyFileName: 'usd.txt' } },
    ['missing-body-file', 6, 'Did you mean "used.txt"?'],
  ],
  [
    'random',
    { response: { jsonBody: ["{{randomValue length=5 type='uuid'}}"], ...TEMPLATED } },
    ['random-type', 6, 'no type "uuid"'],
  ],
  ['random-known', { response: { body: '{{randomValue type="NUMERIC"}}', ...TEMPLATED } }],
  [
    'outside',
    { response: { bodyFileName: '../../x' } },
    ['missing-body-file', 6, 'points outside'],
  ],
  ['file', { response: { bodyFileName: 'used.txt', headers: { 'Content-Length': '4' } } }],
  ['computed-file', { response: { bodyFileName: 'by-id/{{request.path.1}}.json', ...TEMPLATED } }],
  [
    'length',
    { response: { body: 'é', headers: { 'content-length': '1' } } },
    ['content-length', 8, 'has 2 bytes'],
  ],
  ['head', { request: { method: 'HEAD' }, response: { headers: { 'Content-Length': '9' } } }],
  [
    'two-bodies',
    { response: { body: 'a', jsonBody: 1 } },
    ['ignored-field', 7, '"body" is set too'],
  ],
  ['two-urls', { request: { url: '/two-urls' } }, ['ignored-field', 3, '"url" is set too']],
  [
    'two-operators',
    { request: { headers: { A: { not: { contains: 'a', equalTo: 'b' } } } } },
    ['ignored-field', 8, 'here "contains"'],
  ],
  [
    'one-operator',
    {
      request: {
        bodyPatterns: [
          { matchesJsonPath: { expression: '$.a', equalTo: 'b', caseInsensitive: true } },
        ],
      },
    },
  ],
  [
    'absent',
    { request: { cookies: { a: { absent: false } } } },
    ['absent-false', 6, 'still means absent'],
  ],
  [
    'option',
    { request: { bodyPatterns: [{ equalTo: 'a', caseInsensitve: true }] } },
    ['ignored-field', 7, 'Did you mean "caseInsensitive"?'],
  ],
  [
    'time',
    { request: { bodyPatterns: [{ not: { after: 'yesterday' } }] } },
    ['never-matches', 7, '"yesterday" is not a time'],
  ],
  [
    'schema',
    { request: { bodyPatterns: [{ matchesJsonSchema: { type: 'text' } }] } },
    ['never-matches', 6, 'The schema is not valid'],
  ],
  [
    'function',
    { request: { bodyPatterns: [{ matchesJsonPath: '$.a.count()' }] } },
    ['never-matches', 6, 'count() is not one of'],
  ],
  [
    'no-template',
    { request: { pathParameters: { id: { equalTo: '1' } } } },
    ['ignored-field', 4, 'without a "urlPathTemplate"'],
  ],
  [
    'file-and-body',
    { response: { bodyFileName: 'gone.txt', body: 'a' } },
    ['ignored-field', 6, '"body" is set too'],
  ],
  ['spring', { response: { transformers: ['response-template', 'spring-cloud-contract'] } }],
  ['query', { request: { urlPath: '/a?b=1' } }, ['never-matches', 3, 'includes a query']],
  [
    'query-pattern',
    { request: { urlPath: undefined, urlPathPattern: '/q\\?b=.*' } },
    ['never-matches', 3, 'requires a query'],
  ],
  ['optional-query', { request: { urlPath: undefined, urlPathPattern: '/o(\\?.*)?' } }],
  [
    'origin',
    { request: { urlPath: 'https://api.example/a' } },
    ['never-matches', 3, 'does not start with "/"'],
  ],
  ['accent', { request: { urlPath: '/café' } }, ['never-matches', 3, 'Write %C3%A9']],
  ['method', { request: { method: 'get' } }, ['never-matches', 4, 'Write "GET"']],
  ['state', { newScenarioState: 'x' }, ['ignored-field', 6, 'scenarioName']],
  [
    'xpath',
    { request: { bodyPatterns: [{ matchesXPath: 'count(//a[@b="c"]) = 2' }] } },
    ['boolean-xpath', 6, 'matches for either'],
  ],
  [
    'xpath-filter',
    { request: { bodyPatterns: [{ matchesXPath: '//a[@b="c" and count(d) > 1]' }] } },
  ],
  [
    'part',
    { request: { multipartPatterns: [{ name: 'photo', bodyPatterns: [{ contains: 'a' }] }] } },
    ['multipart-name', 6, 'only a label'],
  ],
  [
    'raw',
    { response: { body: '{{request.path}}' } },
    ['unrendered-template', 6, 'response-template'],
  ],
  ['mustache', { response: { body: 'Dear {{firstName}}' } }],
  ['helper', { response: { body: '{{uper "a"}}', ...TEMPLATED } }, ['template', 6, 'uper']],
  ['transformer', { response: { transformers: ['my-java'] } }, ['unsupported', 7, '"my-java"']],
  ['listener', { serveEventListeners: [{ name: 'audit' }] }, ['unsupported', 7, '"audit"']],
  ['matcher', { request: { customMatcher: { name: 'jwt' } } }, ['unsupported', 4, '"jwt"']],
];

const HEADER = { headers: { A: { equalTo: '1' } } };
/**
 * Each case is a name, two request patterns in load order, and whether the second shadows the
 * first.
 */
const SHADOWING_CASES: [string, object, object, boolean][] = [
  ['same', { url: '/a' }, { url: '/a' }, true],
  ['any-method', { method: 'GET', url: '/a' }, { method: 'ANY', url: '/a' }, true],
  ['one-method', { url: '/a' }, { method: 'GET', url: '/a' }, false],
  ['fewer-headers', { url: '/a', ...HEADER }, { url: '/a' }, true],
  ['more-headers', { url: '/a' }, { url: '/a', ...HEADER }, false],
  ['catch-all', { urlPathTemplate: '/a/{id}' }, { urlPattern: '.*' }, true],
  ['template', { urlPath: '/a/1' }, { urlPathTemplate: '/a/{id}' }, true],
  ['narrower', { urlPathTemplate: '/a/{id}' }, { urlPath: '/a/1' }, false],
  ['renamed', { urlPathTemplate: '/a/{x}' }, { urlPathTemplate: '/a/{y}' }, true],
  ['query', { url: '/a?b=1' }, { urlPath: '/a', queryParameters: { b: { equalTo: '1' } } }, true],
  ['open-query', { urlPath: '/a/1' }, { urlPattern: '/a/\\d' }, false],
];

const files: Files = {
  ...Object.fromEntries(
    MAPPING_CASES.map(([name, { request, response = {}, ...rest }]) => [
      `mappings/${name}.json`,
      { request: { urlPath: `/${name}`, ...request }, response, ...rest },
    ]),
  ),
  ...Object.fromEntries(
    SHADOWING_CASES.map(([name, ...requests]) => [
      `scenarios/${name}/mappings/all.json`,
      { mappings: requests.slice(0, 2).map((request) => ({ request, response: {} })) },
    ]),
  ),
  '__files/used.txt': 'used',
  '__files/by-id/1.json': '{}',
  '__files/by-id/notes.txt': '',
  '__files/for-child.txt': '',
  '__files/for-invalid.txt': '',
  '__files/.DS_Store': '',
  'grpc-mappings/hello.json': '{}',
  'scenarios/other/jms-mappings/queue.json': '{}',
  'scenarios/other/mappings/a.yaml': '',
  'scenarios/other/mappings/broken.json':
    '\uFEFF{\r\n"response": {"bodyFileName": "for-invalid.txt"}\r\n"request": {}}',
  'scenarios/other/mappings/list.json': {
    mappings: [
      { request: { urlPattern: '(' }, response: {} },
      { id: 'a11ce000-0000-4000-8000-000000000001', request: { url: '/1' }, response: {} },
      { id: 'a11ce000-0000-4000-8000-000000000001', request: { url: '/2' }, response: {} },
      { request: { url: '/3' }, response: { bodyFileName: 'page.txt', ...TEMPLATED } },
    ],
  },
  'scenarios/other/__files/page.txt': 'one\n{{#if a}}two',
  'scenarios/child/scenario.properties': 'extends=default',
  'scenarios/child/__files/used.txt': 'mine',
  'scenarios/child/mappings/file.json': {
    request: { urlPath: '/file' },
    response: { bodyFileName: 'for-child.txt' },
  },
  'scenarios/lost/scenario.properties': 'extends=defalt',
};
const root = createTempRoot(files);
let findings: any[];
const getFileFindings = (file: string) =>
  findings
    .filter((finding) => finding.file === `mocks/${file}`)
    .map(({ rule, line, message }) => [rule, line, message]);

beforeAll(async () => {
  const filesBefore = readFiles(join(root, '..'));
  const { code, stdout, stderr } = await runCheck(root, '--json');
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
  expect(readFiles(join(root, '..'))).toEqual(filesBefore);
  ({ findings } = JSON.parse(stdout));
});

test.each(MAPPING_CASES)('the mapping "%s"', (name, _fields, expectedFinding?) => {
  const expected = expectedFinding
    ? [[expectedFinding[0], expectedFinding[1], expect.stringContaining(expectedFinding[2])]]
    : [];
  expect(getFileFindings(`mappings/${name}.json`)).toEqual(expected);
});

test.each(SHADOWING_CASES)(
  'shadowing by a newer mapping: %s',
  (name, _firstRequest, _secondRequest, isShadowed) => {
    const expected = isShadowed
      ? [['never-wins', 3, expect.stringMatching(/all\.json:\d+\).*loads later/)]]
      : [];
    expect(getFileFindings(`scenarios/${name}/mappings/all.json`)).toEqual(expected);
  },
);

test('an invalid mapping suppresses no other finding in its file, its scenario or the root', () => {
  const otherFindings = findings.filter(({ file }) => !/^mocks\/mappings\/|all\.json$/.test(file));
  expect(otherFindings.map(({ file, line, rule }) => `${file}:${line} ${rule}`)).toEqual([
    'mocks/__files/by-id/notes.txt:1 orphaned-body-file',
    'mocks/grpc-mappings/hello.json:1 unsupported',
    'mocks/scenarios/lost/scenario.properties:1 invalid',
    'mocks/scenarios/other/__files/page.txt:2 template',
    'mocks/scenarios/other/jms-mappings/queue.json:1 unsupported',
    'mocks/scenarios/other/mappings/a.yaml:1 ignored-file',
    'mocks/scenarios/other/mappings/broken.json:3 invalid',
    'mocks/scenarios/other/mappings/list.json:5 invalid',
    'mocks/scenarios/other/mappings/list.json:17 duplicate-id',
  ]);
});

test('a body file that is referenced in a different case is not orphaned', async () => {
  const response = { bodyFileName: 'files/a.txt' };
  const { stdout } = await runCheck(
    createTempRoot({ 'mappings/a.json': { request: {}, response }, '__files/Files/A.txt': '' }),
  );
  expect(stdout).toMatch(/Checked 1 mapping.* 0 warnings|nothing to report/);
});

test('a warning fails only under --strict, and flags can suppress it', async () => {
  const rootWithWarning = createTempRoot({
    'mappings/a.json': { request: {}, response: { body: '{{request.url}}' } },
  });
  const [plain, strict, templated, ignored, misspelled] = await Promise.all([
    runCheck(rootWithWarning),
    runCheck(rootWithWarning, '--strict'),
    runCheck(rootWithWarning, '--strict', '--global-response-templating'),
    runCheck(rootWithWarning, '--strict', '--ignore', 'unrendered-template'),
    runCheck(rootWithWarning, '--ignore', 'never-win'),
  ]);
  expect(plain.stdout).toMatch(
    /^mocks\/mappings\/a\.json:4: warning: response\.body .* \[unrendered-template\]\n\nChecked 1 mapping in 1 scenario: 0 errors, 1 warning\.\n$/,
  );
  expect([plain, strict, templated, ignored, misspelled].map(({ code }) => code)).toEqual([
    0, 1, 0, 0, 2,
  ]);
  expect(templated.stdout).toBe('Checked 1 mapping in 1 scenario: nothing to report.\n');
  expect(misspelled.stderr).toContain('Did you mean "never-wins"?');
});

test('static bodies are validated against the OpenAPI document, and an invalid document is reported', async () => {
  const schema = { type: 'object', properties: { total: { type: 'number' } } };
  const responses = { 200: { description: '', content: { 'application/json': { schema } } } };
  const mapping = {
    request: { method: 'GET', url: '/order' },
    response: { headers: { 'Content-Type': 'application/json' }, jsonBody: { total: 'ten' } },
  };
  const document = {
    openapi: '3.0.3',
    info: { title: 'Shop', version: '1' },
    paths: { '/order': { get: { responses } } },
  };
  const [violation, invalidDocument] = await Promise.all([
    runCheck(createTempRoot({ 'openapi/shop.json': document, 'mappings/a.json': mapping })),
    runCheck(createTempRoot({ 'openapi/shop.yaml': 'openapi: 3.0.3\npaths: [\n  a: : b' })),
  ]);
  expect(violation.stdout).toMatch(
    /^mocks\/mappings\/a\.json:6: error: .*GET \/order.*\$\.total.*\[contract\]/s,
  );
  expect(invalidDocument.stdout).toMatch(/^mocks\/openapi\/shop\.yaml:\d+: error: /);
  expect([violation.code, invalidDocument.code]).toEqual([1, 1]);
});
