import { PATH_VARIABLE_PATTERN } from '../openapi/operation-index.js';
import { stripQuery } from './endpoints.js';
import type { Endpoint } from './endpoints.js';

const MAX_USED_SAMPLES = 3;

/**
 * Returns the sample's value for the variable segment at `index`. Prefers the sample segment that
 * follows the same literal, because a preceding `.*` can match any number of segments. Falls back
 * to the sample segment at `index`.
 */
function getVariableValue(
  index: number,
  segments: readonly string[],
  sampleSegments: readonly string[],
): string {
  const previousSegment = segments[index - 1] as string;
  const anchorIndex =
    sampleSegments[index - 1] === previousSegment ? -1 : sampleSegments.indexOf(previousSegment);
  return sampleSegments[anchorIndex < 0 ? index : anchorIndex + 1] || '1';
}

function fillVariables(segments: readonly string[], sampleSegments: readonly string[]): string {
  return segments
    .map((segment, index) =>
      segment.replace(PATH_VARIABLE_PATTERN, () =>
        getVariableValue(index, segments, sampleSegments),
      ),
    )
    .join('/');
}

/**
 * Generates URLs to test one URL pattern against an endpoint: the endpoint's `typicalPaths`, and
 * paths filled with values from samples of the pattern.
 */
export class CandidateUrlGenerator {
  readonly #sampleSegments: readonly string[][];
  readonly #queries: readonly string[];
  /**
   * A substring of the path of every matching URL. Checking it eliminates most endpoints cheaply.
   */
  readonly #requiredWord: string;

  /**
   * Every URL that the pattern matches contains all `literals`. `samples` are examples of such
   * URLs.
   */
  constructor(literals: readonly string[], samples: readonly string[]) {
    const usedSamples = samples.slice(0, MAX_USED_SAMPLES);
    this.#sampleSegments = usedSamples.map((sample) => stripQuery(sample).split('/'));
    this.#queries = [
      ...new Set(['', ...usedSamples.map((url) => url.slice(stripQuery(url).length))]),
    ];
    const words = stripQuery(literals.join('/'))
      .split(/[^\w-]+/)
      .filter((word) => !this.#queries.some((query) => query.includes(word)));
    this.#requiredWord = words.toSorted((left, right) => left.length - right.length).at(-1) ?? '';
  }

  generateUrls({ segments, typicalPaths }: Endpoint): string[] {
    const suppliesRequiredWord = (sampleSegments: readonly string[]): boolean =>
      segments.some(
        (segment, index) =>
          segment.includes('{') &&
          getVariableValue(index, segments, sampleSegments).includes(this.#requiredWord),
      );
    const hasRequiredWord = typicalPaths.some((path) => path.includes(this.#requiredWord));
    if (!hasRequiredWord && !this.#sampleSegments.some(suppliesRequiredWord)) return [];
    return [
      ...typicalPaths,
      ...this.#sampleSegments.map((sampleSegments) => fillVariables(segments, sampleSegments)),
    ].flatMap((path) => this.#queries.map((query) => path + query));
  }
}
