import { createDateParser, parseDateTime } from '../../../formats/dates/index.js';
import { compileJavaRegex } from '../../../formats/java-regex/java-regex.js';
import { MockwrightError } from '../../../support/errors.js';

/** `actual` is `undefined` if the text or the attribute is missing. */
export type XmlPlaceholder = (actual: string | undefined) => boolean;

const NUMBER_PATTERN = /^[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?$/;

function isDateTime(text: string): boolean {
  return /^\d{4}-\d\d?-\d|^\d\d?\/\d\d?\/\d\d/.test(text) || parseDateTime(text) !== undefined;
}

const PLACEHOLDER_FACTORIES: Record<string, (argument: string | undefined) => XmlPlaceholder> = {
  ignore: () => () => true,
  isNumber: () => (actual) => NUMBER_PATTERN.test(actual ?? ''),
  isDateTime(format) {
    const parse = format === undefined ? undefined : createDateParser(format);
    return (actual = '') => (parse ? parse(actual) !== undefined : isDateTime(actual));
  },
  matchesRegex(source = '') {
    const regex = compileJavaRegex(source.trim());
    return (actual) => actual !== undefined && regex.findAll(actual, 1).length > 0;
  },
};

/**
 * Returns a parser for placeholders such as `${xmlunit.isNumber}`. The delimiters are Java regexes.
 */
export function createPlaceholderParser(
  openingDelimiter: string,
  closingDelimiter: string,
): (text: string) => XmlPlaceholder | undefined {
  const regex = compileJavaRegex(
    `(?:${openingDelimiter})\\s*xmlunit\\.(.+)(?:${closingDelimiter})`,
  );
  return (text) => {
    const [placeholderText, expression = ''] = regex.findAll(text, 1)[0]?.groups ?? [];
    const [, name = '', argument] = /^(\w+)\s*(?:\((.+)\))?$/.exec(expression.trim()) ?? [];
    if (!Object.hasOwn(PLACEHOLDER_FACTORIES, name)) return undefined;
    if (placeholderText !== text)
      throw new MockwrightError(
        `The placeholder ${placeholderText} must be the entire text node or attribute value.`,
      );
    return PLACEHOLDER_FACTORIES[name]?.(argument);
  };
}
