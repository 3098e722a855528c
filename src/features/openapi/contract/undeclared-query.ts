import { formatJson } from '../../../core/match/difference.js';
import type { MockRequest } from '../../../core/match/mock-request.js';
import type { OpenapiParameter } from '../message-contracts.js';
import { getPathKeyParameters } from '../operation.js';
import type { Operation } from '../operation.js';
import { convertSchema } from '../schema/convert.js';
import { flattenCombinators } from '../schema/schema.js';
import { listSecurityRequirements } from './security.js';
import { describeUndeclaredName } from './violation.js';
import type { ContractViolation } from './violation.js';

/** Returns a violation for each query parameter of `request` that `operation` does not declare. */
export function findUndeclaredQueryParameters(
  operation: Operation,
  parameters: readonly OpenapiParameter[],
  { query }: MockRequest,
): ContractViolation[] {
  // The schema of a `querystring` parameter describes the entire query.
  if (query.size === 0 || parameters.some(({ location }) => location === 'querystring')) return [];
  const declaredNames = new Set(getPathKeyParameters(operation).keys());
  for (const { location, name, isAccessToken } of listSecurityRequirements(operation).flat()) {
    if (location === 'query') declaredNames.add(name);
    if (isAccessToken) declaredNames.add('access_token');
  }
  for (const { location, name, style, explode, schema } of parameters) {
    if (location !== 'query') continue;
    declaredNames.add(name);
    if (style !== 'form' || !explode) continue;
    // Each property of an exploded object is a parameter.
    const parts = flattenCombinators(convertSchema(operation.specification, schema, 'request'));
    const propertyNames = parts.flatMap(({ properties = {} }) => Object.keys(properties));
    const allowsAnyName =
      parts.some(({ additionalProperties }) => additionalProperties && !additionalProperties.not) ||
      (propertyNames.length === 0 && parts.some(({ type }) => type?.includes('object')));
    if (allowsAnyName) return [];
    for (const propertyName of propertyNames) declaredNames.add(propertyName);
  }
  return [...query]
    .filter(([name]) => !declaredNames.has(name) && !declaredNames.has(name.replace(/\[.*/s, '')))
    .map(([name, values]) => ({
      field: `request query ${name}`,
      expected: describeUndeclaredName(name, declaredNames),
      received: formatJson(values[0]),
    }));
}
