import * as v from 'valibot';
import { optionalBooleanSchema, requestPatternSchema } from '../../core/mapping/pattern-schema.js';
import { compileRequestPattern } from '../../core/match/request-pattern.js';
import type { RecordingOptions } from '../../features/record/operations.js';
import type { BodyPatternRule } from '../../features/record/to-request-pattern.js';
import type { RequestPattern } from '../../formats/wiremock/types.js';
import {
  assertShape,
  createMustBeMessage,
  createStrictObjectSchema,
  rejectArrays,
} from '../../support/validation.js';
import type { AdminRequest } from './admin-route.js';
import { parseBody, withBodyErrors } from './input.js';

const SIZE_PATTERN = /^(\d+(?:\.\d+)?)\s*([kmg]?)b?$/i;
const JAVA_ONLY_MESSAGE = 'is for Java extensions, which cannot run here. Remove it.';

const stringListSchema = v.nullish(v.array(v.string()));
const sizeSchema = v.nullish(
  v.custom(
    (value) =>
      (typeof value === 'string' || typeof value === 'number') && SIZE_PATTERN.test(`${value}`),
    createMustBeMessage('a size such as 2048 or "10 kb"'),
  ),
);

const recordingSpecSchema = createStrictObjectSchema({
  targetBaseUrl: v.nullish(v.string()),
  filters: v.nullish(
    rejectArrays(v.looseObject({ ids: stringListSchema, allowNonProxied: optionalBooleanSchema })),
  ),
  captureHeaders: v.nullish(
    rejectArrays(
      v.record(
        v.string(),
        v.nullish(createStrictObjectSchema({ caseInsensitive: optionalBooleanSchema })),
      ),
    ),
  ),
  requestBodyPattern: v.nullish(
    createStrictObjectSchema({
      matcher: v.nullish(v.picklist(['auto', 'equalTo', 'equalToJson', 'equalToXml'])),
      caseInsensitive: optionalBooleanSchema,
      ignoreArrayOrder: optionalBooleanSchema,
      ignoreExtraElements: optionalBooleanSchema,
    }),
  ),
  extractBodyCriteria: v.nullish(
    createStrictObjectSchema({ textSizeThreshold: sizeSchema, binarySizeThreshold: sizeSchema }),
  ),
  persist: optionalBooleanSchema,
  repeatsAsScenarios: optionalBooleanSchema,
  outputFormat: v.nullish(v.picklist(['FULL', 'IDS'])),
  transformers: v.nullish(v.pipe(v.array(v.string()), v.empty(JAVA_ONLY_MESSAGE))),
  transformerParameters: v.nullish(
    v.pipe(v.record(v.string(), v.unknown()), v.maxEntries(0, JAVA_ONLY_MESSAGE)),
  ),
  redact: stringListSchema,
  keep: stringListSchema,
});

type SizeThreshold = string | number | null;

/** The request body of `/recordings/start` and `/recordings/snapshot`. */
export interface RecordingSpec {
  targetBaseUrl?: string;
  filters?: RequestPattern & { ids?: string[] | null; allowNonProxied?: boolean | null };
  captureHeaders?: Record<string, { caseInsensitive?: boolean | null } | null>;
  requestBodyPattern?: BodyPatternRule;
  extractBodyCriteria?: { textSizeThreshold?: SizeThreshold; binarySizeThreshold?: SizeThreshold };
  persist?: boolean;
  repeatsAsScenarios?: boolean;
  outputFormat?: 'FULL' | 'IDS';
  redact?: string[];
  keep?: string[];
}

export function parseRecordingSpec(request: AdminRequest): RecordingSpec {
  return request.body.length === 0 ? {} : parseBody<RecordingSpec>(request, recordingSpecSchema);
}

export function toRecordingOptions(spec: RecordingSpec): RecordingOptions {
  const { ids: _ids, allowNonProxied: _allow, ...pattern } = spec.filters ?? {};
  withBodyErrors(() => {
    assertShape(requestPatternSchema, pattern, ['filters']);
    compileRequestPattern(pattern);
  });
  const matchHeaders = Object.keys(spec.captureHeaders ?? {});
  return {
    requestPattern: pattern,
    outputFormat: spec.outputFormat ?? 'FULL',
    persist: spec.persist ?? true,
    repeatsAsScenarios: spec.repeatsAsScenarios ?? true,
    matchHeaders,
    caseInsensitiveHeaders: matchHeaders.filter(
      (name) => spec.captureHeaders?.[name]?.caseInsensitive,
    ),
    bodyRule: spec.requestBodyPattern ?? {},
    inlineLimits: {
      maxTextBytes: toByteCount(spec.extractBodyCriteria?.textSizeThreshold),
      maxBinaryBytes: toByteCount(spec.extractBodyCriteria?.binarySizeThreshold),
    },
    redact: spec.redact ?? [],
    keep: spec.keep ?? [],
  };
}

function toByteCount(threshold: SizeThreshold | undefined): number | undefined {
  const [, amount, unit = ''] = SIZE_PATTERN.exec(`${threshold}`.toLowerCase()) ?? [];
  return amount ? Number(amount) * 1024 ** ['', 'k', 'm', 'g'].indexOf(unit) : undefined;
}
