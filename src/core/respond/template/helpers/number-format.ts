import Big from 'big.js';
import { throwHelperError, throwInvalidValue } from '../helper-call.js';
import type { HelperCall } from '../helper-call.js';
import { memoize } from '../memoize.js';
import { getCurrencyCode, toLanguageTag } from './locale.js';
import { groupDigits } from './string-format.js';

/** The properties that Java's `DecimalFormat` derives from a pattern and a locale. */
interface DecimalFormatSpec {
  positiveSubpatternMatch: [prefix: string, suffix: string];
  negativeSubpatternMatch: [prefix: string, suffix: string];
  multiplier: number;
  groupSize: number;
  groupSeparator: string;
  decimalSeparator: string;
  isDecimalSeparatorAlwaysShown: boolean;
  minimumIntegerDigits: number;
  minimumFractionDigits: number;
  maximumFractionDigits: number;
  exponentDigits: number;
}

const SUBPATTERN_SYNTAX = /^((?:'[^']*'|[^'#0,.])*)([#0,]*)(\.[#0]*)?(?:E(0+))?(.*)$/s;
const MAX_DIGITS = 340;
const NAMED_STYLES = new Map<string, Intl.NumberFormatOptions>([
  ['default', {}],
  ['integer', { maximumFractionDigits: 0 }],
  ['percent', { style: 'percent' }],
  ['currency', { style: 'currency' }],
]);

const getSpecParser = memoize((locale) => {
  const languageTag = toLanguageTag(locale);
  return memoize((pattern) => {
    const style = NAMED_STYLES.get(pattern.trim().toLowerCase());
    return style
      ? createSpecFromStyle(style, languageTag)
      : parseFormatPattern(pattern, languageTag);
  });
});

function createSpecFromStyle(
  style: Intl.NumberFormatOptions,
  languageTag: string,
): DecimalFormatSpec {
  const currency = style.style === 'currency' ? { currency: getCurrencyCode(languageTag) } : {};
  const format = new Intl.NumberFormat(languageTag, {
    ...style,
    ...currency,
    numberingSystem: 'latn',
  });
  const getAffixes = (sample: number): [string, string] => {
    const [, prefix = '', suffix = ''] = /^(\D*).*\d(\D*)$/s.exec(format.format(sample)) ?? [];
    return [prefix.replace(/XXX\s?/, '¤'), suffix.replace('XXX', '¤')];
  };
  const symbols = new Intl.NumberFormat(languageTag).formatToParts(1_000_000.5);
  const { minimumFractionDigits = 0, maximumFractionDigits = 0 } = format.resolvedOptions();
  return {
    positiveSubpatternMatch: getAffixes(1),
    negativeSubpatternMatch: getAffixes(-1),
    multiplier: style.style === 'percent' ? 100 : 1,
    groupSize: 3,
    groupSeparator: symbols.find(({ type }) => type === 'group')?.value ?? ',',
    decimalSeparator: symbols.find(({ type }) => type === 'decimal')?.value ?? '.',
    isDecimalSeparatorAlwaysShown: false,
    minimumIntegerDigits: 1,
    minimumFractionDigits,
    maximumFractionDigits,
    exponentDigits: 0,
  };
}

function parseFormatPattern(pattern: string, languageTag: string): DecimalFormatSpec {
  const localeSpec = createSpecFromStyle({}, languageTag);
  const [positiveSubpatternMatch = [], negativeSubpatternMatch] = (
    pattern.match(/(?:'[^']*'|[^;])+/g) ?? []
  ).map((part) => SUBPATTERN_SYNTAX.exec(part) ?? []);
  const [, prefix = '', integerPattern = '', fractionPattern = '', exponent = '', suffix = ''] =
    positiveSubpatternMatch;
  const resolveAffix = (text: string = ''): string => expandAffix(text, languageTag);
  const symbols = (prefix + suffix).replace(/'[^']*'/g, '');
  const countZeros = (text: string): number => text.split('0').length - 1;
  // Java reads `#.##` as `0.##`, and `.##` as `.0#`.
  const impliesZero = fractionPattern !== '' && countZeros(integerPattern + fractionPattern) === 0;
  return {
    ...localeSpec,
    positiveSubpatternMatch: [resolveAffix(prefix), resolveAffix(suffix)],
    negativeSubpatternMatch: negativeSubpatternMatch
      ? [resolveAffix(negativeSubpatternMatch[1]), resolveAffix(negativeSubpatternMatch[5])]
      : [localeSpec.negativeSubpatternMatch[0] + resolveAffix(prefix), resolveAffix(suffix)],
    multiplier: (symbols.includes('%') && 100) || (symbols.includes('‰') && 1000) || 1,
    groupSize: integerPattern.includes(',')
      ? integerPattern.length - integerPattern.lastIndexOf(',') - 1
      : 0,
    isDecimalSeparatorAlwaysShown: fractionPattern === '.',
    minimumIntegerDigits: impliesZero && integerPattern !== '' ? 1 : countZeros(integerPattern),
    minimumFractionDigits: impliesZero && integerPattern === '' ? 1 : countZeros(fractionPattern),
    maximumFractionDigits: Math.max(fractionPattern.length - 1, 0),
    exponentDigits: exponent.length,
  };
}

function expandAffix(text: string, languageTag: string): string {
  return text.replace(/'((?:[^']|'')+)'|''|¤¤?/g, (token, quoted?: string) => {
    if (quoted !== undefined) return quoted.replaceAll("''", "'");
    if (token === "''") return "'";
    if (token === '¤¤') return getCurrencyCode(languageTag);
    return createSpecFromStyle({ style: 'currency' }, languageTag)
      .positiveSubpatternMatch.join('')
      .trim();
  });
}

function getDigitCountOption(call: HelperCall, name: string, defaultValue: number): number {
  return Math.min(Math.max(call.getIntegerOption(name, defaultValue), 0), MAX_DIGITS);
}

function roundMagnitude(
  magnitude: Big,
  fractionDigits: number,
  mode: string,
  isNegative: boolean,
): Big {
  const roundedDown = magnitude.round(fractionDigits, Big.roundDown);
  const roundedUp = magnitude.round(fractionDigits, Big.roundUp);
  if (mode === 'UP' || mode === (isNegative ? 'FLOOR' : 'CEILING')) return roundedUp;
  if (['DOWN', 'FLOOR', 'CEILING'].includes(mode)) return roundedDown;
  if (mode === 'UNNECESSARY')
    return roundedUp.eq(roundedDown)
      ? roundedUp
      : throwHelperError('the number requires rounding, but roundingMode is UNNECESSARY.');
  if (!/^HALF_(UP|DOWN|EVEN)$/.test(mode))
    throwInvalidValue('roundingMode', "a name from Java's RoundingMode, such as HALF_UP", mode);
  if (!magnitude.times(2).eq(roundedDown.plus(roundedUp)) || roundedUp.eq(roundedDown))
    return magnitude.round(fractionDigits);
  // A decimal tie is rarely an exact tie in binary, and Java rounds by the exact value of the
  // double.
  const binaryComparison = new Big(magnitude.toNumber().toPrecision(21)).cmp(magnitude);
  if (binaryComparison !== 0 && magnitude.c.length <= 17)
    return binaryComparison > 0 ? roundedUp : roundedDown;
  if (mode === 'HALF_EVEN') return magnitude.round(fractionDigits, Big.roundHalfEven);
  return mode === 'HALF_UP' ? roundedUp : roundedDown;
}

/** Implements the helper `numberFormat`. `text` is the number as a decimal string. */
export function formatNumber(text: string, call: HelperCall): string {
  const spec = getSpecParser(call.getStringParam(1, 'en'))(call.getStringParam(0, 'default'));
  const isNegative = text.startsWith('-');
  const magnitude = new Big(text).abs().times(spec.multiplier);
  if (Math.abs(magnitude.e) > MAX_DIGITS)
    throwHelperError(`the number exceeds the limit of ${MAX_DIGITS} digits.`);
  const [prefix, suffix] = isNegative ? spec.negativeSubpatternMatch : spec.positiveSubpatternMatch;
  if (spec.exponentDigits === 0)
    return prefix + formatDigits(magnitude, isNegative, spec, call) + suffix;
  const power = magnitude.eq(0) ? 0 : magnitude.e - Math.max(spec.minimumIntegerDigits, 1) + 1;
  const mantissa = formatDigits(magnitude.times(`1e${-power}`), isNegative, spec, call);
  const exponent = String(Math.abs(power)).padStart(spec.exponentDigits, '0');
  return `${prefix}${mantissa}E${power < 0 ? '-' : ''}${exponent}${suffix}`;
}

function formatDigits(
  magnitude: Big,
  isNegative: boolean,
  spec: DecimalFormatSpec,
  call: HelperCall,
): string {
  const maxFractionDigits = getDigitCountOption(
    call,
    'maximumFractionDigits',
    spec.maximumFractionDigits,
  );
  const minFractionDigits = getDigitCountOption(
    call,
    'minimumFractionDigits',
    Math.min(spec.minimumFractionDigits, maxFractionDigits),
  );
  const mode = call.getStringOption('roundingMode')?.trim().toUpperCase() ?? 'HALF_EVEN';
  const rounded = roundMagnitude(
    magnitude,
    Math.max(maxFractionDigits, minFractionDigits),
    mode,
    isNegative,
  );
  const [integer = '', decimals = ''] = rounded.toFixed().replace(/^0/, '').split('.');
  const fraction = decimals.padEnd(minFractionDigits, '0');
  const paddedInteger = integer
    .slice(
      Math.max(integer.length - getDigitCountOption(call, 'maximumIntegerDigits', MAX_DIGITS), 0),
    )
    .padStart(getDigitCountOption(call, 'minimumIntegerDigits', spec.minimumIntegerDigits), '0');
  const isGrouped = spec.groupSize > 0 && call.options['groupingUsed'] !== false;
  const integerText = isGrouped
    ? groupDigits(paddedInteger, spec.groupSize, spec.groupSeparator)
    : paddedInteger;
  if (fraction !== '') return integerText + spec.decimalSeparator + fraction;
  return (integerText || '0') + (spec.isDecimalSeparatorAlwaysShown ? spec.decimalSeparator : '');
}
