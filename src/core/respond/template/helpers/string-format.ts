import Big from 'big.js';
import { assertOutputLength, Decimal, printItem } from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { throwHelperError, throwInvalidValue } from '../helper-call.js';

const SPECIFIER_PATTERN = /%(?:(\d+)\$)?([-#+ 0,(<]*)(\d+)?(?:\.(\d+))?([a-zA-Z%]?)/g;
const RADIX_BY_CONVERSION: Record<string, number> = { x: 16, o: 8 };

interface FormatSpecifier {
  conversion: string;
  flags: string;
  width: number;
  precision: number | undefined;
}

/** Implements Java's `String.format` for strings, numbers and booleans. */
export function formatString(format: string, values: readonly TemplateValue[]): string {
  let nextIndex = 0;
  let argumentIndex = 0;
  return format.replace(SPECIFIER_PATTERN, (text, ...groups: (string | undefined)[]) => {
    const [position, flags = '', width = '0', precision, letter = ''] = groups;
    if (letter === '%') return '%';
    if (letter === 'n') return '\n';
    if (!flags.includes('<')) argumentIndex = position ? Number(position) - 1 : nextIndex++;
    if (argumentIndex >= values.length) throwHelperError(`${text} has no argument.`);
    assertOutputLength(Number(width));
    const specifier: FormatSpecifier = {
      conversion: letter.toLowerCase(),
      flags,
      width: Number(width),
      precision: precision === undefined ? undefined : Number(precision),
    };
    const formatted = formatArgument(values[argumentIndex], specifier);
    const caseAdjusted = letter === specifier.conversion ? formatted : formatted.toUpperCase();
    return flags.includes('-')
      ? caseAdjusted.padEnd(specifier.width)
      : caseAdjusted.padStart(specifier.width);
  });
}

function formatArgument(value: TemplateValue, specifier: FormatSpecifier): string {
  const { conversion, precision } = specifier;
  const argumentName = `the argument of %${conversion}`;
  if (conversion === 'b') return String(value !== undefined && value !== false);
  if (conversion === 's' || value === undefined) return printItem(value).slice(0, precision);
  const text = printItem(value);
  const isInteger = typeof value === 'number' || (value instanceof Decimal && /^-?\d+$/.test(text));
  if (conversion === 'f' || conversion === 'e') {
    if (isInteger || !(value instanceof Decimal))
      throwInvalidValue(argumentName, 'a decimal number', value);
    return applyNumberFlags(formatDecimal(new Big(text), conversion, precision ?? 6), specifier);
  }
  if (!/^[cdxo]$/.test(conversion))
    throwHelperError(`%${conversion} is not a supported conversion.`);
  if (!isInteger) throwInvalidValue(argumentName, 'an integer', value);
  if (conversion === 'c') return String.fromCodePoint(Number(text));
  if (conversion === 'd') return applyNumberFlags(text, specifier);
  const bits = Math.abs(Number(text)) <= 2 ** 31 ? 32 : 64;
  return applyNumberFlags(
    BigInt.asUintN(bits, BigInt(text)).toString(RADIX_BY_CONVERSION[conversion]),
    specifier,
  );
}

function formatDecimal(value: Big, conversion: string, precision: number): string {
  if (conversion === 'f') return value.toFixed(precision, Big.roundHalfUp);
  return value.toExponential(precision, Big.roundHalfUp).replace(/(?<=e[+-])\d$/, '0$&');
}

function applyNumberFlags(text: string, { flags, width }: FormatSpecifier): string {
  const isNegative = text.startsWith('-');
  const unsignedText = isNegative ? text.slice(1) : text;
  const digits = flags.includes(',')
    ? unsignedText.replace(/^\d+/, (integerDigits) => groupDigits(integerDigits, 3, ','))
    : unsignedText;
  const negativeSubpatternMatch = flags.includes('(') ? ['(', ')'] : ['-'];
  const [prefix = '', suffix = ''] = isNegative
    ? negativeSubpatternMatch
    : (/[+ ]/.exec(flags) ?? []);
  const minDigitCount = flags.includes('0') ? width - prefix.length - suffix.length : 0;
  return prefix + digits.padStart(minDigitCount, '0') + suffix;
}

export function groupDigits(digits: string, groupSize: number, separator: string): string {
  const groups: string[] = [];
  for (let end = digits.length; end > 0; end -= groupSize) {
    groups.push(digits.slice(Math.max(end - groupSize, 0), end));
  }
  return groups.reverse().join(separator);
}
