import type { RouteQuery } from '../../control/operations/assertions.js';
import { MockwrightError } from '../../support/errors.js';
import { isRecord } from '../../support/objects.js';
import { describeFieldError, isFieldError } from '../../support/validation.js';
import { MATCH_OPTIONS, normalizeMessage } from './message-json.js';
import type { GrpcMethod, GrpcSchema } from './schema.js';

/** `package.Service/Method`, after an optional origin. A route has a space, so it does not match. */
const METHOD_NAME = /^(https?:\/\/[^/\s]+)?\/?([\w.]+\/\w+)$/;

/** Throws if `name` is not a method of `schema`. */
export function parseMethodName(
  schema: GrpcSchema,
  name: unknown,
): { method: GrpcMethod; route: string } {
  const [, origin = '', methodName = String(name)] = METHOD_NAME.exec(String(name)) ?? [];
  const method = schema.requireMethod(methodName);
  return { method, route: `POST ${origin}${method.path}` };
}

/**
 * If `query` is for a gRPC method, by its name or its route, returns it with a route and with its
 * `json` in the form that the journal has. Otherwise returns it unchanged.
 */
export function resolveQuery(schema: GrpcSchema, query: RouteQuery): RouteQuery {
  const text = String(query.route).trim();
  const name = text.replace(/^POST +/i, '');
  const [, origin, methodName] = METHOD_NAME.exec(name) ?? [];
  if (methodName === undefined) return query;
  const isRouteLike = name !== text || (!origin && name.startsWith('/'));
  if (isRouteLike && !schema.serviceNames.has(methodName.split('/')[0] as string)) return query;
  const { method, route } = parseMethodName(schema, name);
  const { match } = query;
  if (!isRecord(match) || match['json'] === undefined) return { ...query, route };
  try {
    const json = normalizeMessage(method.requestType, match['json'], ['json'], MATCH_OPTIONS);
    return { ...query, route, match: { ...match, json } };
  } catch (error) {
    if (!isFieldError(error)) throw error;
    throw new MockwrightError(`In the match for '${method.name}': ${describeFieldError(error)}`);
  }
}
