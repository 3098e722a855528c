import { extractLiteralRuns } from '../../formats/java-regex/regex-literals.js';
import { percentDecode } from '../../formats/url-encoding.js';
import { createRegexLiteralKeys } from './index-keys.js';
import type { FieldExtractor, IndexKey } from './request-matcher.js';

const segmentExtractors: FieldExtractor[] = [];
const PATH_EXTRACTOR: FieldExtractor = { id: 'path', read: ({ path }) => [path] };
const FULL_URL_EXTRACTOR: FieldExtractor = { id: 'full url', read: ({ url }) => [url] };

/**
 * The key is percent-decoded. It is also valid for a matcher that compares encoded paths, because
 * equal encoded segments are equal when decoded.
 */
function createSegmentKey(index: number, segment: string): IndexKey {
  const extractor = (segmentExtractors[index] ??= {
    id: `segment ${index}`,
    read: ({ path }) => getSegmentAtIndex(path, index),
  });
  return { extractor, value: percentDecode(segment) };
}

/** Returns the index of the path segment that `extractor` reads, or -1 for another field. */
export function getSegmentIndex(extractor: FieldExtractor): number {
  return segmentExtractors.indexOf(extractor);
}

/** Runs for nearly every request, so it avoids `path.split('/')`, which is several times slower. */
function getSegmentAtIndex(path: string, index: number): string[] {
  let start = 0;
  for (let skippedCount = 0; skippedCount < index; skippedCount++) {
    start = path.indexOf('/', start) + 1;
    if (start === 0) return [];
  }
  const end = path.indexOf('/', start);
  return [percentDecode(end < 0 ? path.slice(start) : path.slice(start, end))];
}

export function createPathKeys(path: string): IndexKey[] {
  return path
    .split('/')
    .map((segment, index) => createSegmentKey(index, segment))
    .slice(1);
}

export function createTemplateKeys(template: string): IndexKey[] {
  const segments = template.split('/');
  const wildcardIndex = segments.findIndex((segment) => segment.includes('**'));
  return segments
    .slice(0, wildcardIndex < 0 ? undefined : wildcardIndex)
    .flatMap((segment, index) =>
      index === 0 || segment.includes('{') ? [] : [createSegmentKey(index, segment)],
    );
}

export function createUrlRegexKeys(source: string, includesQuery: boolean): IndexKey[] {
  const literalKeys = createRegexLiteralKeys(
    includesQuery ? FULL_URL_EXTRACTOR : PATH_EXTRACTOR,
    source,
  );
  const [prefix, ...remainingLiterals] = extractLiteralRuns(source) ?? [];
  if (prefix === undefined) return literalKeys;
  const segmentKeys = createPathKeys(prefix.split('?')[0] as string);
  const hasCompletePath = remainingLiterals.length === 0 || prefix.includes('?');
  return [...(hasCompletePath ? segmentKeys : segmentKeys.slice(0, -1)), ...literalKeys];
}
