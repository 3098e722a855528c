import type { ValuePattern } from '../../../formats/wiremock/types.js';
import { getMediaTypeEssence, isJsonMediaType } from '../../../support/media-types.js';
import { escapeRegex } from '../../../support/text.js';
import { getMediaTypeParameters } from '../contract/media-types.js';

// A mapping cannot sort the entries of `Accept`, so regular expressions compare their weights.

/** Follows a media range whose `q` is not 0. */
const IS_ACCEPTABLE = '(?![^,]*q=0(?!\\.0*[1-9]))';
/** Follows a media range whose `q` is 1. */
const HAS_FULL_WEIGHT = '(?![^,]*q=0)';
const DIGITS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

export interface MediaTypeVariant {
  /** A key of the response's `content`. */
  mediaType: string;
  /** The condition on `Accept`. Absent for the default type. */
  accept?: ValuePattern;
}

/**
 * Returns the default of `mediaTypes`, which is the first JSON type or else the first, followed by
 * each other type that `Accept` can name. A variant matches if `Accept` prefers it to all previous
 * variants, so the last one that matches is the best.
 */
export function listMediaTypeVariants(mediaTypes: readonly string[]): MediaTypeVariant[] {
  const defaultType = mediaTypes.find(isJsonMediaType) ?? mediaTypes[0];
  if (defaultType === undefined) return [];
  const variants: MediaTypeVariant[] = [{ mediaType: defaultType }];
  const previousRanges = [createRangeRegex(defaultType, mediaTypes)];
  for (const mediaType of mediaTypes) {
    const range = createRangeRegex(mediaType, mediaTypes);
    if (previousRanges.includes(range) || !/^[\w.+-]+\//.test(mediaType)) continue;
    const topLevelType = getTopLevelType(mediaType);
    const isFirstOfType = variants.every(
      (other) => getTopLevelType(other.mediaType) !== topLevelType,
    );
    const ownRanges = isFirstOfType ? [range, `${escapeRegex(topLevelType)}/\\*`] : [range];
    variants.push({
      mediaType,
      accept: createAcceptPattern(toGroup(ownRanges), previousRanges),
    });
    previousRanges.push(...ownRanges);
  }
  return variants;
}

function getTopLevelType(mediaType: string): string {
  return getMediaTypeEssence(mediaType).split('/')[0] ?? '';
}

function toGroup(regexes: readonly string[]): string {
  return regexes.length === 1 ? (regexes[0] as string) : `(?:${regexes.join('|')})`;
}

/** Requires the parameters of `mediaType` only if another of `mediaTypes` has the same essence. */
function createRangeRegex(mediaType: string, mediaTypes: readonly string[]): string {
  const essence = getMediaTypeEssence(mediaType);
  const requireParameter = ([name, value]: [string, string]): string =>
    `[^,]*\\b${escapeRegex(name)}="?${escapeRegex(value)}(?![\\w.-])`;
  const siblings = mediaTypes.filter((other) => getMediaTypeEssence(other) === essence);
  const parameters = [...getMediaTypeParameters(mediaType)];
  // A type without parameters is not the one that a range with a sibling's parameter names.
  const lookaheads =
    parameters.length > 0
      ? parameters.map((parameter) => `(?=${requireParameter(parameter)})`)
      : siblings
          .flatMap((other) => [...getMediaTypeParameters(other)])
          .map((parameter) => `(?!${requireParameter(parameter)})`);
  const essenceRegex = essence.split('*').map(escapeRegex).join('[\\w.+-]+');
  return `${essenceRegex}(?![\\w.+-])${siblings.length > 1 ? lookaheads.join('') : ''}`;
}

function createAcceptPattern(own: string, previousRanges: readonly string[]): ValuePattern {
  const previous = toGroup(previousRanges);
  return {
    and: [
      { matches: `(?i).*${own}${IS_ACCEPTABLE}.*` },
      { doesNotMatch: `(?i).*${previous}${HAS_FULL_WEIGHT}.*` },
      { doesNotMatch: createWeightComparison(previous, own, (digit) => `[0-${digit}]`) },
      ...previousRanges.map((range) => ({
        doesNotMatch: createWeightComparison(own, range, (digit) => `[${digit}-9]`),
      })),
    ],
  };
}

/**
 * Matches if `first` precedes `second` and both have a `q` below 1, where the first decimal of
 * `second` is in the class that `getDigitClass` returns for that of `first`. Only the last
 * occurrence of `second` counts.
 */
function createWeightComparison(
  first: string,
  second: string,
  getDigitClass: (digit: number) => string,
): string {
  const digitPairs = DIGITS.map((digit) => `${digit}\\1${getDigitClass(digit)}`);
  return `(?i).*${first}[^,]*q=0\\.(?=\\d(.*${second}[^,]*q=0\\.))(?:${digitPairs.join('|')}).*`;
}
