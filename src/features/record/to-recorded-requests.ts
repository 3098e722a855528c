import { DEFAULT_PRIORITY, START_STATE } from '../../core/mapping/defaults.js';
import { stringifyExact } from '../../formats/json/exact-json.js';
import { percentDecode } from '../../formats/url-encoding.js';
import type { RequestPattern, StubMapping } from '../../formats/wiremock/types.js';
import { toFileStem } from '../../storage/mapping-writer.js';
import { computeSha256 } from '../../support/bytes.js';
import { hasSameResponse } from './capture.js';
import type { Capture } from './capture.js';
import { splitIntoVariants } from './request-variants.js';
import type { Variant } from './request-variants.js';
import { getPriorityOffset, toRequestPattern } from './to-request-pattern.js';
import type { PatternRules } from './to-request-pattern.js';
import { toResponseDefinition } from './to-response-definition.js';
import type { InlineLimits, StoreBody } from './to-response-definition.js';

export interface MappingRules extends PatternRules {
  inlineLimits?: InlineLimits | undefined;
  /** If false, only the first response to each request is saved. */
  repeatsAsScenarios?: boolean | undefined;
  /** If true, no body is written to `__files`. Set it for in-memory mappings. */
  inlineAllBodies?: boolean | undefined;
}

/** The mappings and body files for one distinct request. The mappings are saved as one file. */
export interface RecordedRequest {
  /** File name without extension. It depends only on the request, not on the other captures. */
  fileStem: string;
  mappings: StubMapping[];
  /** Keyed by file name in `__files`. */
  bodies: Map<string, Buffer>;
}

/** `captures` must be redacted, and in the order in which they were sent. */
export function toRecordedRequests(
  captures: readonly Capture[],
  rules: MappingRules,
): RecordedRequest[] {
  const capturesByRequest = new Map<string, Capture[]>();
  const patterns = new Map<string, RequestPattern>();
  for (const capture of captures) {
    const pattern = toRequestPattern(capture.request, rules);
    const key = computeSha256(stringifyExact(pattern));
    capturesByRequest.getOrInsertComputed(key, () => []).push(capture);
    patterns.getOrInsert(key, pattern);
  }
  const usedStems = new Set<string>();
  return [...capturesByRequest]
    .map(([key, repeatedCaptures]) => {
      const titleStem = toFileStem(
        formatRequestTitle(repeatedCaptures[0] as Capture, patterns.get(key) as RequestPattern),
      );
      const shortStem = `${titleStem}-${key.slice(0, 8)}`;
      const fileStem = usedStems.has(shortStem) ? `${titleStem}-${key.slice(0, 20)}` : shortStem;
      usedStems.add(fileStem);
      return toRecordedRequest(
        fileStem,
        patterns.get(key) as RequestPattern,
        repeatedCaptures,
        rules,
      );
    })
    .sort((left, right) => (left.fileStem < right.fileStem ? -1 : 1));
}

/** Returns a title such as `GET /orders?page=2` or `POST /graphql Orders`. */
function formatRequestTitle(
  { request: { method, url, body } }: Capture,
  { graphql, urlPath = url }: RequestPattern,
): string {
  const operation = /"operationName":\s*"(\w{1,60})"/.exec(body?.toString('utf8', 0, 20_000) ?? '');
  const operationName = graphql?.operationName?.slice(0, 60) ?? operation?.[1];
  return `${method} ${percentDecode(urlPath).slice(0, 120)}${operationName ? ` ${operationName}` : ''}`;
}

function toRecordedRequest(
  fileStem: string,
  pattern: RequestPattern,
  repeatedCaptures: readonly Capture[],
  rules: MappingRules,
): RecordedRequest {
  const [firstCapture] = repeatedCaptures as [Capture];
  const bodies = new Map<string, Buffer>();
  const storeBody: StoreBody = (extension, body) => {
    if (rules.inlineAllBodies) return undefined;
    const name = `${fileStem}-${computeSha256(body).slice(0, 8)}.${extension}`;
    bodies.set(name, body);
    return name;
  };
  const name = formatRequestTitle(firstCapture, pattern);
  const priority = DEFAULT_PRIORITY + getPriorityOffset(firstCapture.request);
  const toMapping = (capture: Capture, fields: Partial<StubMapping>): StubMapping => {
    const { request = pattern, ...rest } = fields;
    return {
      name,
      ...(priority !== DEFAULT_PRIORITY && { priority }),
      ...rest,
      request,
      response: toResponseDefinition(capture, storeBody, rules.inlineLimits),
    };
  };
  const variants: Variant[] =
    rules.repeatsAsScenarios === false
      ? [{ conditions: {}, captures: [firstCapture] }]
      : splitIntoVariants(repeatedCaptures);
  const mappings = variants.flatMap(
    ({ conditions, captures, hasAccountPlaceholder }, variantIndex) => {
      const headers = { ...pattern.headers, ...conditions.headers };
      const request = { ...pattern, ...conditions, ...(conditions.headers && { headers }) };
      const isDefault = variantIndex === 0;
      const scenarioName = isDefault ? fileStem : `${fileStem}-${variantIndex + 1}`;
      return dropTrailingRepeats(captures).map((capture, index, sequence) =>
        toMapping(capture, {
          ...(!isDefault && { priority: priority - (hasAccountPlaceholder ? 2 : 1), request }),
          ...getStateFields(scenarioName, index, sequence.length),
        }),
      );
    },
  );
  return { fileStem, mappings, bodies };
}

function getStateFields(
  scenarioName: string,
  index: number,
  stateCount: number,
): Partial<StubMapping> {
  if (stateCount === 1) return {};
  // The state names are stored in mapping files and are part of each content id.
  return {
    scenarioName,
    requiredScenarioState: index === 0 ? START_STATE : `answer ${index + 1}`,
    ...(index + 1 < stateCount && { newScenarioState: `answer ${index + 2}` }),
  };
}

/**
 * Collapses trailing identical responses into one, because the final state repeats indefinitely.
 */
function dropTrailingRepeats(repeatedCaptures: readonly Capture[]): readonly Capture[] {
  const lastCapture = repeatedCaptures.at(-1) as Capture;
  return repeatedCaptures.slice(
    0,
    repeatedCaptures.findLastIndex((capture) => !hasSameResponse(capture, lastCapture)) + 2,
  );
}
