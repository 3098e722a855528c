import type * as v from 'valibot';
import { requestPatternSchema, valuePatternSchema } from '../../core/mapping/pattern-schema.js';
import { compileRequestPattern } from '../../core/match/request-pattern.js';
import { compileValuePattern } from '../../core/match/value-pattern.js';
import type { RequestPattern, ValuePattern } from '../../formats/wiremock/types.js';
import { MockwrightError } from '../../support/errors.js';
import { isUuid } from '../../support/ids.js';
import { isRecord } from '../../support/objects.js';
import { truncate } from '../../support/text.js';
import { assertShape, formatPath, isFieldError, rejectArrays } from '../../support/validation.js';
import type { AdminRequest } from './admin-route.js';
import { BadUrlError } from './responses.js';

export const BODY_LABEL = 'The request body';

/** Throws for an empty body, which would otherwise parse as `{}` and match every request. */
export function requireJsonBody(request: AdminRequest): unknown {
  if (request.body.length > 0) return request.parseJson();
  throw new MockwrightError(`${BODY_LABEL} is empty. Send a JSON object.`);
}

/** Runs `read`, and turns a `FieldError` into an error that names the field of the body. */
export function withBodyErrors<Result>(read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!isFieldError(error)) throw error;
    const field = error.path.length > 0 ? `: ${formatPath(error.path)}` : '';
    throw new MockwrightError(`${BODY_LABEL}${field} ${error.message}`, 'invalid', {
      cause: error,
    });
  }
}

/** Validates the body against `schema`, and removes `null` fields, which Java clients send for unset ones. */
export function parseBody<Body>(request: AdminRequest, schema: v.GenericSchema): Body {
  const value = requireJsonBody(request);
  withBodyErrors(() => assertShape(rejectArrays(schema), value));
  const nonNullEntries = Object.entries(value as object).filter(([, field]) => field !== null);
  return Object.fromEntries(nonNullEntries) as Body;
}

/** As in WireMock, a mapping without `request` matches any request, and without `response` returns 200. */
export function applyMappingDefaults(value: unknown): unknown {
  if (!isRecord(value)) return value;
  return { ...value, request: value['request'] ?? {}, response: value['response'] ?? {} };
}

export function parseRequestPattern(request: AdminRequest): RequestPattern {
  const pattern = parseBody<RequestPattern>(request, requestPatternSchema);
  withBodyErrors(() => compileRequestPattern(pattern));
  return pattern;
}

export function parseMetadataPattern(request: AdminRequest): ValuePattern {
  const pattern = parseBody<ValuePattern>(request, valuePatternSchema);
  withBodyErrors(() => compileValuePattern(pattern, []));
  return pattern;
}

export function parseId(text: string | undefined): string {
  if (text && isUuid(text)) return text.toLowerCase();
  throw new BadUrlError(`"${truncate(text ?? '', 80)}" is not a valid UUID.`);
}

export function parseCount(query: URLSearchParams, name: string): number | undefined {
  const text = query.get(name);
  if (text === null) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  throw new BadUrlError(`${name} must be a non-negative integer, but is "${truncate(text, 80)}".`);
}
