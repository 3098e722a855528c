import { toJavaScriptSource } from '../../../core/stubs/suggest-stub.js';
import { isRecord } from '../../../support/objects.js';
import { indent } from '../../../support/text.js';
import type { TestStyle } from '../project.js';

const MAX_INLINE_CHARACTERS = 72;

/**
 * Formats `value` as a JavaScript literal, on several lines if it exceeds `MAX_INLINE_CHARACTERS`.
 */
export function formatLiteral(value: unknown): string {
  // JavaScript and `indent` treat U+2028 and U+2029 as line terminators, so they are escaped.
  const inline = toJavaScriptSource(value).replace(
    /[\u2028\u2029]/g,
    (separator) => `\\u${separator.charCodeAt(0).toString(16)}`,
  );
  if (inline.length <= MAX_INLINE_CHARACTERS) return inline;
  if (Array.isArray(value)) return formatBlock('[', value.map(formatLiteral), ']');
  return isRecord(value) ? formatObject(Object.entries(value).map(formatProperty)) : inline;
}

function formatProperty([key, value]: [string, unknown]): string {
  const name = /^(?!__proto__$)[A-Za-z_$][\w$]*$/.test(key) ? key : formatLiteral(key);
  return `${key === '__proto__' ? `[${name}]` : name}: ${formatLiteral(value)}`;
}

/** Formats an object literal. Each of `fields` is source text, such as `a: 1`. */
export function formatObject(fields: readonly string[]): string {
  const inline = `{ ${fields.join(', ')} }`;
  return inline.length <= MAX_INLINE_CHARACTERS && !inline.includes('\n')
    ? inline
    : formatBlock('{', fields, '}');
}

function formatBlock(open: string, items: readonly string[], close: string): string {
  return `${open}\n${indent(items.map((item) => `${item},`).join('\n'))}\n${close}`;
}

export function formatImport(modules: TestStyle['modules'], names: string, from: string): string {
  return modules === 'import'
    ? `import { ${names} } from ${formatLiteral(from)};`
    : `const { ${names} } = require(${formatLiteral(from)});`;
}

export interface TestSource {
  title: string;
  /** Groups of statements, separated by blank lines in the output. */
  paragraphs: readonly string[];
}

/** `setup` is the argument of `setupMock`: `undefined`, a mock name or an options object. */
export function formatTestFile(
  style: TestStyle,
  setup: unknown,
  tests: readonly TestSource[],
): string {
  const { runner, modules, usesGlobals } = style;
  const createImport = (names: string, from: string): string => formatImport(modules, names, from);
  const imports = [
    ...(usesGlobals
      ? []
      : [createImport('expect, test', runner === 'jest' ? '@jest/globals' : runner)]),
    createImport('setupMock', `mockwright/${runner}`),
  ];
  const parts = [
    imports.join('\n'),
    `const mock = setupMock(${setup === undefined ? '' : formatLiteral(setup)});`,
    ...tests.map(
      ({ title, paragraphs }) =>
        `test(${formatLiteral(title)}, async () => {\n${indent(paragraphs.join('\n\n'))}\n});`,
    ),
  ];
  return `${parts.join('\n\n')}\n`;
}
