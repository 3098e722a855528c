import { assertOutputLength, isFalsy, printValue } from '../../../../formats/handlebars/values.js';
import { throwHelperError, throwInvalidValue } from '../helper-call.js';
import type { HelperCall, TemplateHelper, TemplateHelpers } from '../helper-call.js';
import { trimLikeJava } from './blocks.js';

/** As in Handlebars.java, the helper returns its second argument if `subject` is falsy. */
export function createStringHelper(
  transform: (text: string, call: HelperCall) => string,
): TemplateHelper {
  return (subject, call) => {
    if (!isFalsy(subject)) return transform(printValue(subject), call);
    return call.restParams[0] === undefined ? undefined : printValue(call.restParams[0]);
  };
}

function createPaddingHelper(
  padText: (text: string, size: number, padString: string) => string,
): TemplateHelper {
  return createStringHelper((text, call) => {
    const size = call.getIntegerOption('size');
    assertOutputLength(size);
    return padText(text, size, call.getStringOption('pad') || ' ');
  });
}

function replaceSubstrings(text: string, target: string, replacement: string): string {
  const segments = target === '' ? ['', ...text.split(''), ''] : text.split(target);
  assertOutputLength(segments.length * replacement.length);
  return segments.join(replacement);
}

function extractSubstring(text: string, call: HelperCall): string {
  const [start, end] = [call.getIntegerParam(0), call.getIntegerParam(1, text.length)];
  if (start >= 0 && start <= end && end <= text.length) return text.slice(start, end);
  return throwHelperError(
    `the range ${start} to ${end} is out of bounds for a string of length ${text.length}.`,
  );
}

function abbreviateText(text: string, call: HelperCall): string {
  const width = call.getIntegerParam(0);
  if (width < 4) throwInvalidValue('the width', 'at least 4', width);
  return text.length <= width ? text : `${text.slice(0, width - 3)}...`;
}

function wrapWords(text: string, call: HelperCall): string {
  const width = Math.max(call.getIntegerParam(0), 1);
  const lines: string[] = [];
  let start = 0;
  while (start < text.length) {
    if (text[start] === ' ') {
      start++;
      continue;
    }
    const lastBreakIndex =
      text.length - start <= width ? text.length : text.lastIndexOf(' ', start + width);
    const breakIndex = lastBreakIndex > start ? lastBreakIndex : text.indexOf(' ', start);
    const end = breakIndex < 0 ? text.length : breakIndex;
    lines.push(text.slice(start, end));
    start = end + 1;
  }
  return lines.join('\n');
}

/**
 * Skips the text after the last `>`, which contains no tag and would take quadratic time to search.
 */
function stripTags(text: string): string {
  const end = text.lastIndexOf('>') + 1;
  return text.slice(0, end).replace(/<[^>]*>/g, '') + text.slice(end);
}

const toUpperCase = (text: string): string => text.toUpperCase();

export const TEXT_HELPERS: TemplateHelpers = {
  upper: createStringHelper(toUpperCase),
  lower: createStringHelper((text) => text.toLowerCase()),
  capitalizeFirst: createStringHelper((text) => text.replace(/^./u, toUpperCase)),
  capitalize: createStringHelper((text, { options }) =>
    (options['fully'] === true ? text.toLowerCase() : text).replace(/(?<!\S)\S/gu, toUpperCase),
  ),
  slugify: createStringHelper((text) =>
    text
      .trim()
      .replace(/[^\p{L}\s]/gu, '')
      .replace(/\s/g, '-')
      .toLowerCase(),
  ),
  stripTags: createStringHelper(stripTags),
  substring: createStringHelper(extractSubstring),
  abbreviate: createStringHelper(abbreviateText),
  wordWrap: createStringHelper(wrapWords),
  replace: createStringHelper((text, call) =>
    replaceSubstrings(text, call.getStringParam(0), call.getStringParam(1)),
  ),
  ljust: createPaddingHelper((text, size, padString) => text.padEnd(size, padString)),
  rjust: createPaddingHelper((text, size, padString) => text.padStart(size, padString)),
  center: createPaddingHelper((text, size, padString) =>
    text.padStart(Math.floor((size + text.length) / 2), padString).padEnd(size, padString),
  ),
  cut: (subject, call) =>
    isFalsy(subject) ? '' : printValue(subject).replaceAll(call.getStringParam(0, ' '), ''),
  defaultIfEmpty: (subject, { restParams }) =>
    isFalsy(subject) ? (restParams[0] ?? '') : printValue(subject),
  trim: (subject, call) => trimLikeJava(call.renderBlockOrSubject(subject)),

  yesno(subject, { options }) {
    if (subject === undefined) return options['maybe'] ?? 'maybe';
    if (typeof subject !== 'boolean')
      return throwInvalidValue('the argument', 'true or false', subject);
    const word = subject ? 'yes' : 'no';
    return options[word] ?? word;
  },
};
