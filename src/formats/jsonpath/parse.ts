import { suggestNearestName } from '../../support/text.js';
import { compileJavaRegex } from '../java-regex/java-regex.js';
import type { JavaRegex } from '../java-regex/java-regex.js';
import { LazyParsedValue } from '../lazy-parsed-value.js';
import { Scanner } from '../scanner.js';
import { COMPARISONS } from './compare.js';
import { getJsonDocument, parseJsonNumber } from './document.js';
import { PATH_FUNCTIONS } from './functions.js';
import type { FilterCondition, JsonPathOperand, JsonPathStep, JsonPathSyntax } from './syntax.js';

const QUOTED = /\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)")/sy;
const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
/** The characters that end a name depend on the context of the path. */
const NAME_PATTERNS = {
  topLevel: /[^.[( ]+/y,
  inFilter: /[^.[()\s<>=~!&|]+/y,
  inCall: /[^.[()\s,]+/y,
};

/** Parses a path in Jayway's dialect, in which the leading `$.` is optional. */
export function parsePath(expression: string): JsonPathSyntax {
  const source = expression.trim();
  const scanner = new Scanner(source, 'JSONPath');
  const path: JsonPathSyntax = /^[$@]/.test(source)
    ? readPath(scanner, NAME_PATTERNS.topLevel)
    : {
        from: '$',
        steps: [...readFirstStep(scanner), ...readSteps(scanner, NAME_PATTERNS.topLevel)],
      };
  // Jayway ignores a final character that follows a `]`, so existing paths contain such typos.
  if (source.at(-2) === ']') scanner.consumeToken(/[)\]'"]$/y);
  if (scanner.peekText(' ')) scanner.fail("a name with a space needs brackets, as in ['my name'],");
  if (!scanner.isAtEnd) scanner.fail('. or [ is expected');
  return path;
}

function readFirstStep(scanner: Scanner): JsonPathStep[] {
  const scan: JsonPathStep[] = scanner.consumeToken(/\./y) ? [{ kind: 'scan' }] : [];
  return [...scan, readAfterDot(scanner, NAME_PATTERNS.topLevel)];
}

function readPath(scanner: Scanner, namePattern: RegExp): JsonPathSyntax {
  const from = scanner.expectToken(/\s*([$@])/y, '$ or @')[1] as JsonPathSyntax['from'];
  return { from, steps: readSteps(scanner, namePattern) };
}

function readSteps(scanner: Scanner, namePattern: RegExp): JsonPathStep[] {
  const steps: JsonPathStep[] = [];
  for (;;) {
    const dots = scanner.consumeToken(/\.\.?/y)?.[0];
    // Jayway lets a name follow a bracket without a dot.
    const followsBracket = scanner.source[scanner.position - 1] === ']' && isAtWord(scanner);
    if (!dots && !scanner.peekText('[') && !followsBracket) return steps;
    if (dots === '..') steps.push({ kind: 'scan' });
    steps.push(readAfterDot(scanner, namePattern));
  }
}

function isAtWord({ source, position }: Scanner): boolean {
  return /[\w*]/.test(source[position] ?? '');
}

function readAfterDot(scanner: Scanner, namePattern: RegExp): JsonPathStep {
  if (scanner.consumeToken(/\*/y)) return { kind: 'wildcard' };
  if (scanner.consumeToken(/\[\s*/y)) {
    const step = readInBrackets(scanner);
    scanner.expectToken(/\s*\]/y, ']');
    return step;
  }
  const [name] = scanner.expectToken(namePattern, 'a name');
  if (!scanner.peekText('(')) return { kind: 'names', names: [name] };
  if (!Object.hasOwn(PATH_FUNCTIONS, name))
    scanner.fail(
      `${name}() is not one of ${Object.keys(PATH_FUNCTIONS).join(', ')}`,
      'unsupported',
    );
  scanner.position++;
  if (scanner.consumeToken(/\s*\)/y)) return { kind: 'function', name, parameters: [] };
  const parameters = readList(scanner, /\s*,/y, () => readOperand(scanner, NAME_PATTERNS.inCall));
  scanner.expectToken(/\s*\)/y, ')');
  return { kind: 'function', name, parameters };
}

function readList<Item>(scanner: Scanner, separator: RegExp, readItem: () => Item): Item[] {
  const items = [scanner.withNesting(readItem)];
  while (scanner.consumeToken(separator)) items.push(scanner.withNesting(readItem));
  return items;
}

function readInBrackets(scanner: Scanner): JsonPathStep {
  if (scanner.consumeToken(/\*/y)) return { kind: 'wildcard' };
  if (scanner.consumeToken(/\?\s*(?=\()/y)) return { kind: 'filter', condition: readTerm(scanner) };
  if (scanner.peekText("'") || scanner.peekText('"')) {
    const readName = (): string => unquote(scanner.expectToken(QUOTED, 'a name in quotes'));
    return { kind: 'names', names: readList(scanner, /\s*,/y, readName) };
  }
  // Jayway accepts a third number, the step, and ignores it.
  const [, from, to] = scanner.consumeToken(/(-?\d+)?\s*:\s*(-?\d+)?(?:\s*:\s*-?\d*)?/y) ?? [];
  if (from !== undefined || to !== undefined)
    return { kind: 'slice', from: toOptionalNumber(from), to: toOptionalNumber(to) };
  const readIndex = (): number =>
    Number(scanner.expectToken(/\s*-?\d+/y, "an index, a slice, *, 'a name' or ?(a filter)")[0]);
  return { kind: 'indexes', indexes: readList(scanner, /\s*,/y, readIndex) };
}

function toOptionalNumber(text: string | undefined): number | undefined {
  return text === undefined ? undefined : Number(text);
}

function unquote([, single, double]: RegExpExecArray): string {
  return (single ?? double ?? '').replace(/\\(u[\da-fA-F]{4}|.)/gs, (_all, code: string) =>
    code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}

function readCondition(scanner: Scanner): FilterCondition {
  const joinConditions = (kind: 'and' | 'or', parts: FilterCondition[]): FilterCondition =>
    parts.length === 1 ? (parts[0] as FilterCondition) : { kind, parts };
  const readAnd = (): FilterCondition =>
    joinConditions(
      'and',
      readList(scanner, /\s*&&/y, () => readTerm(scanner)),
    );
  return joinConditions('or', readList(scanner, /\s*\|\|/y, readAnd));
}

function readTerm(scanner: Scanner): FilterCondition {
  if (scanner.consumeToken(/\s*!(?!\s*[$@])/y))
    return { kind: 'not', part: scanner.withNesting(() => readTerm(scanner)) };
  if (!scanner.consumeToken(/\s*\(/y)) return readComparison(scanner);
  const condition = readCondition(scanner);
  scanner.expectToken(/\s*\)/y, '), && or ||');
  return condition;
}

function readComparison(scanner: Scanner): FilterCondition {
  const leadingRegex = readRegex(scanner);
  if (leadingRegex) {
    scanner.expectToken(/\s*=~/y, '=~');
    return {
      kind: 'regex',
      regex: leadingRegex,
      operand: readOperand(scanner, NAME_PATTERNS.inFilter),
    };
  }
  // Jayway applies this `!` only to an existence test.
  const isNegated = scanner.consumeToken(/\s*!/y) !== undefined;
  const left = readOperand(scanner, NAME_PATTERNS.inFilter);
  const operator = scanner.consumeToken(/\s*([<>=~!]+|[a-z]+)/iy)?.[1]?.toLowerCase();
  if (operator === undefined) {
    if (!('path' in left)) return scanner.fail('an operator is expected');
    const exists: FilterCondition = { kind: 'exists', path: left.path };
    return isNegated ? { kind: 'not', part: exists } : exists;
  }
  if (operator === '=~') {
    const regex =
      readRegex(scanner) ?? scanner.fail('a /regular expression/ is expected', 'unsupported');
    return { kind: 'regex', operand: left, regex };
  }
  if (!Object.hasOwn(COMPARISONS, operator)) {
    const hint = suggestNearestName(operator, Object.keys(COMPARISONS)).trim();
    scanner.fail(`"${operator}" is not an operator${hint && ` (${hint})`}`, 'unsupported');
  }
  return { kind: 'compare', left, operator, right: readOperand(scanner, NAME_PATTERNS.inFilter) };
}

function readRegex(scanner: Scanner): JavaRegex | undefined {
  const [, source, flags] = scanner.consumeToken(/\s*\/((?:[^/\\]|\\.)*)\/([dixmsuU]*)/sy) ?? [];
  return source === undefined ? undefined : compileJavaRegex(source, flags);
}

function readOperand(scanner: Scanner, namePattern: RegExp): JsonPathOperand {
  scanner.consumeToken(/\s*/y);
  if (scanner.peekText('$') || scanner.peekText('@'))
    return { path: readPath(scanner, namePattern) };
  if (scanner.peekText('[') || scanner.peekText('{')) return { literal: readJsonLiteral(scanner) };
  const quoted = scanner.consumeToken(QUOTED);
  if (quoted) return { literal: unquote(quoted) };
  const word = scanner.consumeToken(/true|false|null/y);
  if (word) return { literal: JSON.parse(word[0]) };
  const [, sign, integerDigits, fractionAndExponent] = scanner.expectToken(
    /(-?)(?=\.?\d)0*(\d*)((?:\.\d+)?(?:[eE][+-]?\d+)?)/y,
    'a path, a number, text in quotes or a list',
  );
  return { literal: parseJsonNumber(`${sign}${integerDigits || '0'}${fractionAndExponent}`) };
}

function readJsonLiteral(scanner: Scanner): unknown {
  const start = scanner.position;
  let depth = 0;
  do {
    if (scanner.consumeToken(/[[{]/y)) depth++;
    else if (scanner.consumeToken(/[\]}]/y)) depth--;
    else if (!scanner.consumeToken(QUOTED))
      scanner.expectToken(/[^[\]{}'"]+/y, 'the end of the list or object');
  } while (depth > 0);
  const json = getJsonDocument(new LazyParsedValue(scanner.source.slice(start, scanner.position)));
  return 'errorMessage' in json ? scanner.fail('a list or object is not JSON') : json.value;
}
