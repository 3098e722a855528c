import type { MultipartPattern } from '../../formats/wiremock/types.js';
import { getHeaderValues } from '../../support/headers.js';
import type { FieldPath } from '../../support/validation.js';
import {
  createDifference,
  explainNearestCandidate,
  explainValueMismatch,
  formatContent,
} from './difference.js';
import { createAnyValueMatcher } from './multi-value-matcher.js';
import type { MultiValueMatcher } from './multi-value-matcher.js';
import { getMultipartParts } from './multipart-parts.js';
import type { MultipartPart } from './multipart-parts.js';
import { createEqualToMatcher } from './operators/text.js';
import type { Difference, RequestMatcher } from './request-matcher.js';
import { compileMultiValuePattern, compileValuePatterns } from './value-pattern.js';

interface PartMatcher {
  test(part: MultipartPart): boolean;
  explainMismatch(part: MultipartPart, field: string): Difference[];
}

function createPartFieldMatcher(
  label: string,
  readValues: (part: MultipartPart) => readonly string[],
  matcher: MultiValueMatcher,
): PartMatcher {
  return {
    test: (part) => matcher.test(readValues(part)),
    explainMismatch: (part, field) =>
      matcher.explainMismatch(readValues(part), `${field} ${label}`),
  };
}

function compilePartMatchers(
  { headers, bodyPatterns, fileName }: MultipartPattern,
  fieldPath: FieldPath,
): PartMatcher[] {
  const partMatchers = Object.entries(headers ?? {}).map(([name, pattern]) =>
    createPartFieldMatcher(
      `header ${name.toLowerCase()}`,
      ({ rawHeaders }) => getHeaderValues(rawHeaders, name.toLowerCase()),
      compileMultiValuePattern(pattern, [...fieldPath, 'headers', name]),
    ),
  );
  for (const matcher of compileValuePatterns(bodyPatterns ?? [], [...fieldPath, 'bodyPatterns'])) {
    partMatchers.push({
      test: ({ body }) => matcher.test(body),
      explainMismatch: ({ body }, field) => explainValueMismatch(matcher, body, field),
    });
  }
  // WireMock checks `fileName` only if the pattern also has `headers` or `bodyPatterns`.
  if (fileName && (headers ?? bodyPatterns)) {
    const readValues = (part: MultipartPart): string[] =>
      part.fileName === undefined ? [] : [part.fileName];
    partMatchers.push(
      createPartFieldMatcher(
        'file name',
        readValues,
        createAnyValueMatcher(createEqualToMatcher(fileName)),
      ),
    );
  }
  return partMatchers;
}

/** As in WireMock, `pattern.name` is only a label: it is not compared with the name of a part. */
export function compileMultipartPattern(
  pattern: MultipartPattern,
  fieldPath: FieldPath,
): RequestMatcher {
  const partMatchers = compilePartMatchers(pattern, fieldPath);
  const requiresAllParts = pattern.matchingType === 'ALL';
  const matchesPart = (part: MultipartPart): boolean =>
    partMatchers.every((partMatcher) => partMatcher.test(part));
  const explainPart = (part: MultipartPart, index: number): Difference[] =>
    partMatchers.flatMap((partMatcher) =>
      partMatcher.test(part)
        ? []
        : partMatcher.explainMismatch(part, `part ${part.name ?? index + 1}`),
    );
  return {
    test(request) {
      const parts = getMultipartParts(request) ?? [];
      return (
        parts.length > 0 && (requiresAllParts ? parts.every(matchesPart) : parts.some(matchesPart))
      );
    },
    explainMismatch(request) {
      const parts = getMultipartParts(request) ?? [];
      if (parts.length === 0) {
        const received = `${request.contentType || 'no content type'}: ${formatContent(request.body)}`;
        return [createDifference('body', 'a complete multipart body with named parts', received)];
      }
      if (!requiresAllParts) return explainNearestCandidate(parts, explainPart);
      const index = parts.findIndex((part) => !matchesPart(part));
      return explainPart(parts[index] as MultipartPart, index);
    },
  };
}
