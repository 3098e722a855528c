import { createMock } from 'mockwright';
import { afterAll, expect, test } from 'vitest';
import { createTempRoot } from '../../helpers/temp-directory.js';

const mock = await createMock({ root: createTempRoot(), onUnmatched: 'allow' });
afterAll(() => mock.stop());

async function stubAndPost(request: object, body: string | FormData) {
  mock.reset();
  mock.stub({ request: { urlPath: '/x', ...request }, response: {} });
  const response = await mock.fetch('http://mock.test/x', { method: 'POST', body });
  return { status: response.status, text: (await response.text()).replace(/\s+/g, ' ') };
}

const ORDER = '{"id":7,"lines":[{"sku":"a","qty":1}],"note":null}';

test.each<[object, string, string[]]>([
  [{ matchesJsonPath: { expression: '$.id', equalTo: '8' } }, ORDER, ['body $.id', '"8"', '"7"']],
  [{ matchesJsonPath: '$.note' }, ORDER, ['body $.note', 'a value other than null, [] or {}']],
  [{ matchesJsonPath: '$.lines[?(@.qty > 1)]' }, ORDER, ['none in [{"sku":"a","qty":1}]']],
  [{ matchesJsonPath: '$[?(@.id = 7)]' }, ORDER, ['"=" is not an operator (Did you mean "=="?)']],
  [{ matchesJsonPath: '$.id' }, '<id/>', ['not JSON: "<id/>"']],
  [
    { matchesJsonSchema: { properties: { lines: { items: { required: ['price'] } } } } },
    ORDER,
    ['body $.lines[0].price', '(absent)'],
  ],
  [{ matchesJsonSchema: { properties: { id: { enum: [1, 2] } } } }, ORDER, ['one of [1,2]']],
  [
    { matchesJsonSchema: { $ref: 'https://schemas.test/order.json' } },
    ORDER,
    ['nothing can match', 'https://schemas.test/order.json'],
  ],
  [
    { equalToXml: '<r><s>1</s><s k="a">2</s></r>' },
    '<r><s>1</s><s k="b">3</s></r>',
    ['body /r/s[2]/@k', 'body /r/s[2]/text()', '"2"', '"3"'],
  ],
  [{ equalToXml: '<r><a/><b/></r>' }, '<r><b/></r>', ['body /r/a', '(absent)']],
  [{ equalToXml: '<r xmlns="urn:a"/>' }, '<r/>', ['the namespace "urn:a"', 'no namespace']],
  [{ equalToXml: '<r/>' }, '<r>\n<a></r>', ['not XML (2:7: unexpected close tag)']],
  [
    { matchesXPath: { expression: '//port/text()', equalTo: 'Oban' } },
    '<r><port>Uig</port><port>Obam</port></r>',
    ['body //port/text()', 'received: "Obam"'],
  ],
  [{ matchesXPath: '/s:r' }, '<s:r xmlns:s="urn:s"/>', ['its prefix needs "xPathNamespaces"']],
  [{ matchesXPath: '/r[' }, '<r/>', ['nothing can match', 'not valid in XPath 1.0']],
  [{ after: '2030-01-01', actualFormat: 'dd/MM/yyyy' }, '1/1/31', ['not a time in dd/MM/yyyy']],
  [{ after: 'now +2 days' }, '2020-01-01T00:00:00Z', ['a time after now +2 days (2']],
  [{ and: [{ contains: 'a' }, { matches: '\\d+' }] }, 'a', ['a match for \\d+']],
])('a mismatch with %j is explained', async (pattern, body, expectedFragments) => {
  const { status, text } = await stubAndPost({ bodyPatterns: [pattern] }, body);
  expect(status).toBe(404);
  const [, nearMissReport] = text.split('Nearest mappings');
  for (const fragment of expectedFragments) expect(nearMissReport).toContain(fragment);
});

test('a multipart mismatch names the nearest part', async () => {
  const form = new FormData();
  form.set('title', 'Tides');
  form.set('meta', '{"kind":"map"}');
  const headers = { 'Content-Disposition': { contains: 'name="meta"' } };
  const multipartPatterns = [{ headers, bodyPatterns: [{ equalToJson: { kind: 'log' } }] }];
  const { text } = await stubAndPost({ multipartPatterns }, form);
  expect(text).toMatch(/part meta \$\.kind.*"log".*"map"/);
});

test.each<[object, string]>([
  [{ matchesJsonPath: '$.first name' }, "a name with a space needs brackets, as in ['my name']"],
  [
    { matches: '/orders/{id}' },
    'a { that does not start a quantifier must be written \\{ at character 9',
  ],
  [{ matches: '*.json' }, 'there is nothing to repeat (write .* for any text)'],
  [{ equalToXml: '<a>' }, 'equalToXml must contain XML, but is not XML (1:3: unclosed tag: a)'],
  [{ equalsTo: 'a' }, 'equalsTo is not a known field. Did you mean "equalTo"?'],
  [{ after: 'now +1 week' }, '"week" is not a unit of time. Use one of: seconds, minutes'],
  [{ after: '2030', actualFormat: 'yyyyTHH' }, "Put plain letters in single quotes, as in 'T'"],
  [{ after: 'now', truncateActual: 'day' }, 'truncateActual cannot be used. "day" is not a'],
])('%j is rejected with the reason', (pattern, reason) => {
  expect(() => mock.stub({ request: { bodyPatterns: [pattern] }, response: {} })).toThrow(reason);
});

test('a custom matcher causes an error that names it, only if its mapping would be selected', async () => {
  const request = { customMatcher: { name: 'signature' }, bodyPatterns: [{ equalTo: 'signed' }] };
  expect(await stubAndPost(request, 'signed')).toEqual({
    status: 500,
    text: expect.stringContaining('the custom matcher "signature", which is a Java extension'),
  });
  expect((await stubAndPost(request, 'other')).status).toBe(404);
  mock.stub({ request: { urlPath: '/x' }, response: { status: 202 } });
  const response = await mock.fetch('http://mock.test/x', { method: 'POST', body: 'signed' });
  expect(response.status).toBe(202);
});

test.each<[string, object, string]>([
  ['mixed content', { equalToXml: '<a>x<b/>y</a>' }, '<a>x<b/>y</a>'],
  ['CDATA', { matchesXPath: { expression: '/a/text()', equalTo: 'x' } }, '<a><![CDATA[x]]></a>'],
  ['a byte-order mark', { matchesXPath: '/a' }, '\uFEFF<a/>'],
  [
    'null',
    { matchesJsonPath: { expression: '$.a', equalToJson: { b: null } } },
    '{"a":{"b":null}}',
  ],
  ['a null item', { matchesJsonPath: { expression: '$.a', equalTo: '1' } }, '{"a":[null,1]}'],
])('%s matches, although WireMock fails on it', async (_name, pattern, body) => {
  expect((await stubAndPost({ bodyPatterns: [pattern] }, body)).status).toBe(200);
});
