import { translateRegex } from '../../formats/java-regex/translate.js';
import { PatternSampler } from '../openapi/pattern-sampler.js';

const SAMPLE_COUNT = 24;
const MAX_REPETITIONS = 3;

function generateUniqueSamples(pattern: string): string[] {
  const sampler = new PatternSampler(pattern);
  return [
    ...new Set(
      Array.from(
        { length: SAMPLE_COUNT },
        () => sampler.generateSample(MAX_REPETITIONS) ?? [],
      ).flat(),
    ),
  ];
}

/**
 * Generates strings that match the Java regular expression `source`, as verified by `isMatch`. Most
 * patterns mean the same in JavaScript, so `source` is translated only if that yields no sample.
 */
export function generateRegexSamples(source: string, isMatch: (text: string) => boolean): string[] {
  const withoutFlagsAndIntersections = source.replace(/^\(\?[a-z]+\)|&&\[[^\]]*\]/g, '');
  const found = generateUniqueSamples(withoutFlagsAndIntersections).filter(isMatch);
  return found.length > 0
    ? found
    : generateUniqueSamples(translateRegex(source, '').source).filter(isMatch);
}
