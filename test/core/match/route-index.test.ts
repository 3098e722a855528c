import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import type { RequestPattern } from '../../../src/formats/wiremock/types.js';
import { matchesAll } from '../../../src/core/match/request-matcher.js';
import { MockRequest } from '../../../src/core/match/mock-request.js';
import { compileRequestPattern } from '../../../src/core/match/request-pattern.js';
import { compareByPrecedence, RouteIndex } from '../../../src/core/match/route-index.js';
import type { RankedItem } from '../../../src/core/match/route-index.js';

/** A small set of values that some operators treat as equal and others do not. */
const wordArbitrary = fc.constantFrom(
  'a',
  'A',
  'ab',
  'b',
  '1',
  '01',
  '1.0',
  'true',
  'a%20b',
  '%61',
);
const scalarArbitrary = fc.constantFrom(
  '"a"',
  '"ab"',
  '"1"',
  '1',
  '1.0',
  '2',
  'true',
  'null',
  '9007199254740993',
);

/** Generates one of `templates`, with `~` and `¬` each replaced by one of `values`. */
function createTemplateArbitrary(values: fc.Arbitrary<string>, ...templates: string[]) {
  return fc
    .tuple(fc.constantFrom(...templates), values, values)
    .map(([template, first, second]) => template.replaceAll('~', first).replaceAll('¬', second));
}

const jsonTextArbitrary = createTemplateArbitrary(
  scalarArbitrary,
  '{"x":~}',
  '{"x":~,"y":¬}',
  '{"y":[~,¬]}',
  '{"y":[{"x":~},{"x":¬}]}',
  '[{"x":~}]',
  '{"y":{"x":~}} and more',
);
const xmlTextArbitrary = createTemplateArbitrary(
  wordArbitrary,
  '<r><x>~</x></r>',
  '<r k="~"><x>¬</x><x> ~ </x></r>',
  '<r><y><x>~</x></y><x k="¬"/></r>',
  '<p:r xmlns:p="urn:p"><x><![CDATA[~]]>¬</x></p:r>',
);
const jsonPathArbitrary = createTemplateArbitrary(
  scalarArbitrary,
  '$.x',
  '$.y[*].x',
  '$..x',
  '$[?(@.x == ~)]',
  '$[?(~ == @.x && @.y != ¬)]',
  '$[?(@.x == ~ || @.y == ¬)]',
  '$[?(!(@.x == ~))]',
  '$[?(@.y[0] === ~)]',
  '$[?($.x == ~)]',
  '$.y[?(@.x == ~)].x',
  '$.y[?(@ == ~)]',
  '$..[?(@.x == ~)]',
  "$['x','z']",
  '$.y.length()',
);
const xPathArbitrary = createTemplateArbitrary(
  wordArbitrary,
  "//x[. = '~']",
  "/r[x='~' and @k='¬']",
  "/r[x='~' or @k='¬']",
  "/r[not(x='~')]",
  "/r[not(@k and x='~' and y)]",
  "/r[x != '~']",
  '/r[x = 1]',
  "//*[local-name()='x' and text()='~']",
  "//x[@k='~'] | //y",
  "count(//x[.='~'])",
  "/r[y[x='~']]",
);
const regexArbitrary = createTemplateArbitrary(
  wordArbitrary,
  '~',
  '.*~',
  '~.*¬',
  '(?i)~.*',
  '~|¬',
  '~¬?',
  '(~)?¬',
  '[ab]~+',
);

const simplePatternArbitrary = fc.oneof(
  wordArbitrary.map((equalTo) => ({ equalTo })),
  wordArbitrary.map((equalTo) => ({ equalTo, caseInsensitive: true })),
  wordArbitrary.map((contains) => ({ contains })),
  wordArbitrary.map((doesNotContain) => ({ doesNotContain })),
  regexArbitrary.map((matches) => ({ matches })),
  fc.constant({ absent: true }),
);
const patternPairArbitrary = fc.tuple(simplePatternArbitrary, simplePatternArbitrary);
const valuePatternArbitrary = fc.oneof(
  { arbitrary: simplePatternArbitrary, weight: 4 },
  patternPairArbitrary.map((and) => ({ and })),
  patternPairArbitrary.map((or) => ({ or })),
);
const booleanArbitrary = fc.boolean();
const BODY_PATTERN_ARBITRARIES = {
  text: valuePatternArbitrary,
  json: fc.oneof(
    fc.record({
      equalToJson: jsonTextArbitrary,
      ignoreArrayOrder: booleanArbitrary,
      ignoreExtraElements: booleanArbitrary,
    }),
    scalarArbitrary.map((value) => ({
      matchesJsonSchema: `{"type":"object","required":["x"],"properties":{"x":{"const":${value}}}}`,
    })),
    jsonPathArbitrary.map((matchesJsonPath) => ({ matchesJsonPath })),
    fc
      .tuple(fc.constantFrom('$.x', '$..x', '$.y'), valuePatternArbitrary)
      .map(([expression, nestedPattern]) => ({
        matchesJsonPath: { expression, ...nestedPattern },
      })),
  ),
  xml: fc.oneof(
    fc.record({ equalToXml: xmlTextArbitrary, ignoreOrderOfSameNode: booleanArbitrary }),
    xPathArbitrary.map((matchesXPath) => ({ matchesXPath })),
    fc
      .tuple(fc.constantFrom('//x/text()', '//@k'), valuePatternArbitrary)
      .map(([expression, nestedPattern]) => ({ matchesXPath: { expression, ...nestedPattern } })),
  ),
};
const urlArbitrary = createTemplateArbitrary(
  wordArbitrary,
  '/~',
  '/~/¬',
  '/~?q=¬',
  '/~?q=¬&q=~',
  '/~?',
  '/x/~/¬',
);
const routePatternArbitrary = fc.oneof(
  urlArbitrary.map((value) => ({ url: value })),
  createTemplateArbitrary(wordArbitrary, '/~', '/~/¬').map((urlPath) => ({ urlPath })),
  createTemplateArbitrary(wordArbitrary, '/~/{id}', '/{id}/~', '/**/~', '/~/**').map(
    (urlPathTemplate) => ({
      urlPathTemplate,
    }),
  ),
  createTemplateArbitrary(regexArbitrary, '/~', '/(~)/¬', '.*/~', '/.\\?q=~').map((urlPattern) => ({
    urlPattern,
  })),
  createTemplateArbitrary(wordArbitrary, '/~/.*', '.*/~', '(?i)/~.*', '/~/?', '.*/~/.*').map(
    (urlPathPattern) => ({
      urlPathPattern,
    }),
  ),
);
const queryPatternArbitrary = fc
  .oneof(
    valuePatternArbitrary,
    patternPairArbitrary.map((includes) => ({ includes })),
    patternPairArbitrary.map((hasExactly) => ({ hasExactly })),
  )
  .map((q) => ({ queryParameters: { q } }));
const methodArbitrary = fc.constantFrom('GET', 'POST');

function createBodyPatternsArbitrary(kind: keyof typeof BODY_PATTERN_ARBITRARIES) {
  const bodyPatterns = fc.array(BODY_PATTERN_ARBITRARIES[kind], { minLength: 1, maxLength: 2 });
  return fc.record({ bodyPatterns });
}

function createRequest(url: string, body = '', method = 'POST') {
  return new MockRequest({ method, url, rawHeaders: [], rawBody: Buffer.from(body) });
}

function createRankedItem(pattern: unknown, order: number, priority = 5): RankedItem {
  return { matchers: compileRequestPattern(pattern as RequestPattern), priority, order };
}

const matchesItem = (item: RankedItem, request: MockRequest) => matchesAll(item.matchers, request);

const PATTERN_GROUPS: [string, fc.Arbitrary<object>, fc.Arbitrary<string>][] = [
  [
    'routes',
    fc
      .tuple(methodArbitrary, routePatternArbitrary)
      .map(([method, route]) => ({ method, ...route })),
    wordArbitrary,
  ],
  ['queries', queryPatternArbitrary, wordArbitrary],
  [
    'text bodies',
    createBodyPatternsArbitrary('text'),
    createTemplateArbitrary(wordArbitrary, '~', '~¬', ''),
  ],
  ['JSON bodies', createBodyPatternsArbitrary('json'), jsonTextArbitrary],
  ['XML bodies', createBodyPatternsArbitrary('xml'), xmlTextArbitrary],
];

test.each(PATTERN_GROUPS)(
  'the index selects the same item as a linear scan among %s',
  async (_name, pattern, body) => {
    const entries = fc.array(fc.tuple(pattern, fc.constantFrom(1, 5, 5)), {
      minLength: 40,
      maxLength: 80,
    });
    const requests = fc.array(fc.tuple(urlArbitrary, body, methodArbitrary), {
      minLength: 8,
      maxLength: 8,
    });
    let matchCount = 0;
    const property = fc.property(entries, requests, (patternEntries, requestArgumentLists) => {
      const items = patternEntries.map(([requestPattern, priority], order) =>
        createRankedItem(requestPattern, order, priority),
      );
      const index = new RouteIndex(0);
      for (const item of items) index.add(item);
      items.sort(compareByPrecedence);
      for (const requestArguments of requestArgumentLists) {
        const request = createRequest(...requestArguments);
        // Removes each match after it is found, so that every matching item must be in the index.
        const matchingItems = items.filter((item) => matchesItem(item, request));
        for (const expectedItem of matchingItems) {
          expect(index.find(request, matchesItem)?.order).toBe(expectedItem.order);
          index.remove(expectedItem);
        }
        expect(index.find(request, matchesItem)).toBeUndefined();
        for (const expectedItem of matchingItems) index.add(expectedItem);
        matchCount += matchingItems.length;
      }
    });
    await fc.assert(property, { seed: 4, numRuns: 25 });
    expect(matchCount).toBeGreaterThan(100);
  },
);

const createBodyPattern = (pattern: object) => ({ urlPath: '/x', bodyPatterns: [pattern] });
const JSON_BODY = '{"order":{"id":"o-137","lines":[{"sku":137}],"field137":1}}';
const XML_BODY = '<order><id>o-137</id><line sku="137"/></order>';

test.each<[string, (id: number) => object, string, string]>([
  ['a query', (id) => ({ queryParameters: { id: { equalTo: `${id}` } } }), '/x?id=137', ''],
  ['a regex with no prefix', (id) => ({ urlPattern: `.*-${id}-.*` }), '/x?id=a-137-b', ''],
  [
    'a case-insensitive regex',
    (id) => ({ urlPathPattern: `(?i).*/item${id}/.*` }),
    '/a/ITEM137/b',
    '',
  ],
  [
    'a substring of the body',
    (id) => createBodyPattern({ contains: `"o-${id}"` }),
    '/x',
    JSON_BODY,
  ],
  [
    'JSON in any order',
    (id) =>
      createBodyPattern({
        equalToJson: { order: { lines: [{ sku: id }] } },
        ignoreArrayOrder: true,
        ignoreExtraElements: true,
      }),
    '/x',
    JSON_BODY,
  ],
  [
    'a JSONPath name',
    (id) => createBodyPattern({ matchesJsonPath: `$.order.field${id}` }),
    '/x',
    JSON_BODY,
  ],
  [
    'a JSONPath filter',
    (id) => createBodyPattern({ matchesJsonPath: `$..[?(@.sku == ${id})]` }),
    '/x',
    JSON_BODY,
  ],
  [
    'a JSONPath value',
    (id) =>
      createBodyPattern({ matchesJsonPath: { expression: '$.order.id', equalTo: `o-${id}` } }),
    '/x',
    JSON_BODY,
  ],
  [
    'XML',
    (id) => createBodyPattern({ equalToXml: XML_BODY.replaceAll('137', `${id}`) }),
    '/x',
    XML_BODY,
  ],
  [
    'an XPath predicate',
    (id) => createBodyPattern({ matchesXPath: `//*[local-name()='id' and text()='o-${id}']` }),
    '/x',
    XML_BODY,
  ],
  [
    'an XPath value',
    (id) => createBodyPattern({ matchesXPath: { expression: '//@sku', equalTo: `${id}` } }),
    '/x',
    XML_BODY,
  ],
])('of 300 mappings that differ by %s, only one is tested', (_name, createPattern, url, body) => {
  const index = new RouteIndex(0);
  for (let order = 0; order < 300; order++)
    index.add(createRankedItem(createPattern(order), order));
  const testedOrders: number[] = [];
  const expectedItem = index.find(createRequest(url, body), (item, request) => {
    testedOrders.push(item.order);
    return matchesItem(item, request);
  });
  expect([expectedItem?.order, testedOrders]).toEqual([137, [137]]);
});
