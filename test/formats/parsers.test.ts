import * as fc from 'fast-check';
import Big from 'big.js';
import { expect, test } from 'vitest';
import { parseMappingJson } from '../../src/storage/mapping-file.js';
import { LazyParsedValue } from '../../src/formats/lazy-parsed-value.js';
import {
  createDateParser,
  fromWallClock,
  getZoneOffset,
  parseDateTime,
} from '../../src/formats/dates/index.js';
import { compileJavaRegex } from '../../src/formats/java-regex/java-regex.js';
import { compareNumberTexts, ExactNumber } from '../../src/formats/json/exact-number.js';
import { parseWithNumbers } from '../../src/formats/json/json-numbers.js';
import { getJsonDocument, JsonPath } from '../../src/formats/jsonpath/index.js';
import { scanFieldSpans } from '../../src/formats/jsonpath/field-spans.js';
import { getMultipartParts } from '../../src/core/match/multipart-parts.js';
import { MockRequest } from '../../src/core/match/mock-request.js';
import { parseXml, printXml } from '../../src/formats/xml/index.js';
import { isMockwrightError } from '../../src/support/errors.js';

interface Grammar {
  /** Tokens of the syntax, separated by spaces. */
  tokens: string;
  start?: string;
  /**
   * Returns a truthy value if `text` is valid. For invalid text it may throw a `MockwrightError`.
   */
  parse: (text: string) => unknown;
}

const DOCUMENT = { a: [{ b: 1 }, [2, null], 'x'], b: { a: { b: true } } };

const GRAMMARS: Record<string, Grammar> = {
  JSONPath: {
    start: '$',
    tokens: `.a .a ..b .. . [ ] [0] [*] [?( )] [?(@.b)] ( ) @ @.b $ ' " , : -1 == < =~ /a/ / && || ! { } \\ .length() .sum( ['a']`,
    parse: (text) => [new JsonPath(text).evaluate(DOCUMENT)],
  },
  'a Java regex': {
    tokens: String.raw`a b . ( ) [ ] [^ && - * + ? {2} {, } | ^ $ \ \Q \E \1 \k<n> (?<n> (?i) (?x) (?> (?<= \p{Alpha} \p{ \x{ \u00 \R # 😀`,
    parse(text) {
      const regex = compileJavaRegex(text, 's');
      return [regex.test('aab'), regex.findAll('ba a')];
    },
  },
  'a date pattern': {
    tokens: `y yyyy MM MMM d HH h a SSS X z VV ' '' [ ] - : T ( \\ Q`,
    parse: (text) => [createDateParser(text)('2021-03-04')],
  },
  'a date': {
    tokens: '2021 -02 -30 T 24:00 10:15 :60 .5 Z +01:00 +99 [ ] [Europe/Oslo] Mon, GMT 0000',
    parse: parseDateTime,
  },
  'lenient JSON': {
    tokens: `{ } [ ] [1] {a:1} : , " ' a 1.0 1e999 - \\ // /* */ null "__proto__"`,
    parse: (text) => 'source' in getJsonDocument(new LazyParsedValue(text)),
  },
  'a mapping file': {
    tokens: `{ } [ ] {} : , " ' "jsonBody": 1.0 \\ // /* */ null`,
    parse: (text) => [parseMappingJson(text, 'a.json')],
  },
  XML: {
    tokens: `<a> </a> <a/> <p:a/> < > & &amp; &e; <![CDATA[ ]]> <!-- --> <?x?> <!DOCTYPE x`,
    parse(text) {
      const xml = parseXml(text, true);
      return 'document' in xml && printXml(xml.document);
    },
  },
  'a multipart body': {
    tokens: '--B --B-- -- \r\n \r\n\r\n \n Content-Disposition:x;name= " ; = \\ a',
    parse: (text) =>
      getMultipartParts(
        new MockRequest({
          method: 'POST',
          url: '/',
          rawHeaders: ['content-type', 'multipart/form-data; boundary=B'],
          rawBody: Buffer.from(text),
        }),
      ),
  },
};

function isValid({ parse, start = '' }: Grammar, text: string) {
  try {
    return Boolean(parse(start + text));
  } catch (error) {
    if (isMockwrightError(error)) return false;
    throw error;
  }
}

test.each(Object.entries(GRAMMARS))(
  '%s is parsed or rejected with a MockwrightError, for any sequence of tokens',
  async (_name, grammar) => {
    const token = fc.constantFrom(...grammar.tokens.split(' '), ' ');
    const results = new Set<boolean>();
    const property = fc.property(fc.array(token, { minLength: 1, maxLength: 9 }), (tokens) => {
      results.add(isValid(grammar, tokens.join('')));
    });
    await fc.assert(property, { seed: 4, numRuns: 1000 });
    expect(results).toEqual(new Set([true, false]));
  },
);

test.each(Object.entries(GRAMMARS))(
  '%s is parsed or rejected with a MockwrightError, for a token repeated 6000 times',
  (_name, grammar) => {
    for (const token of [...grammar.tokens.split(' '), ' '])
      expect(() => isValid(grammar, token.repeat(6000)), token).not.toThrow();
  },
);

test('parseWithNumbers preserves the source text of numbers, as a JSON.parse reviver does', async () => {
  const numbers = '0 -7 0.5 5.0 -1.50 1e3 2E-7 123456789012345 12345678901234567890'.split(' ');
  const otherValues = ['"1.5"', '"a\\\\"', '"\\" 2.0"', 'true', 'false', 'null'];
  const { json } = fc.letrec<{ json: string }>((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...numbers, ...otherValues),
      fc.array(tie('json')).map((items) => `[${items.join(', ')}]`),
      fc
        .array(tie('json'))
        .map((items) => `{${items.map((item, index) => `"${9 - index}":${item}`).join()}}`),
    ),
  }));
  const toNumber = (text: string) =>
    /^-?\d{1,15}$/.test(text) ? Number(text) : new ExactNumber(text);
  await fc.assert(
    fc.property(json, (text) => {
      const expected = JSON.parse(text, (_key, value, context?: { source?: string }) =>
        typeof value === 'number' ? toNumber(context!.source!) : value,
      );
      expect(parseWithNumbers(text, toNumber)).toEqual(expected);
    }),
    { seed: 4 },
  );
});

test('compareNumberTexts orders numbers as an arbitrary-precision library does', async () => {
  const numberText = fc.stringMatching(
    /^-?(0|[19][01]{0,20})(\.[01]{1,20})?([eE][+-]?[0-2]{1,3})?$/,
  );
  const examples: [string, string][] = [
    ['0', '-0.0e5'],
    ['1.50', '15E-1'],
    ['0.001', '1e-3'],
    ['-9007199254740993', '-9007199254740992'],
  ];
  await fc.assert(
    fc.property(numberText, numberText, (left, right) => {
      expect(compareNumberTexts(left, right)).toBe(new Big(left).cmp(right));
    }),
    { seed: 4, numRuns: 2000, examples },
  );
});

test('scanFieldSpans finds the same fields as the full parser, or returns undefined', async () => {
  const tokens = String.raw`{ } [ ] , : " \ \u12 \n é 01 x 5.0 ,"a":1 ,"\u0061":2 ' /`.split(' ');
  const edit = fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom('', ' ', '\t', '\0', ...tokens));
  const object = fc.dictionary(fc.constantFrom('a', 'b', 'é"'), fc.jsonValue({ maxDepth: 2 }));
  const parse = (text: string) => getJsonDocument(new LazyParsedValue(text)).value;
  await fc.assert(
    fc.property(object, fc.array(edit, { maxLength: 2 }), (value, edits) => {
      let text = JSON.stringify(value, undefined, 1);
      for (const [position, deleteCount, token] of edits) {
        const index = position % text.length;
        text = text.slice(0, index) + token + text.slice(index + deleteCount);
      }
      const bytes = Buffer.from(text);
      const spans = scanFieldSpans(bytes);
      if (edits.length === 0) expect(spans).toBeDefined();
      if (!spans) return;
      const fields = [...spans].map(
        ([name, span]) => `${JSON.stringify(name)}:${bytes.toString('utf8', ...span)}`,
      );
      expect(parse(`{${fields.join()}}`)).toEqual(parse(bytes.toString()) ?? 'not JSON');
    }),
    { seed: 4, numRuns: 500 },
  );
});

test.each([
  ['Europe/Oslo', 120],
  ['europe/oslo', 120],
  ['JST', 540],
  ['IST', 330],
  ['Europe/Nowhere', NaN],
])('the offset of the zone %s in July is %d minutes', (zone, expected) => {
  expect(getZoneOffset(zone, Date.UTC(2024, 6))).toBe(expected);
});

test.each([
  ['in a daylight saving gap moves forward', '2024-03-31T02:30Z', '2024-03-31T01:30Z'],
  ['that is ambiguous resolves to its first occurrence', '2024-10-27T02:30Z', '2024-10-27T00:30Z'],
])('a wall-clock time %s', (_name, wallClockTime, expected) => {
  const { instant } = fromWallClock(Date.parse(wallClockTime), 'Europe/Oslo');
  expect(instant).toBe(Date.parse(expected));
});
