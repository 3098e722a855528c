import { applyEdits, modify } from 'jsonc-parser';
import type { MockRequest } from '../../../core/match/mock-request.js';
import type { RequestPattern, ValuePattern } from '../../../formats/wiremock/types.js';
import { mapValues } from '../../../support/objects.js';
import { escapeRegex } from '../../../support/text.js';
import { toJsonField } from '../json-field.js';
import { rewriteJsonLeaves } from '../json-leaves.js';
import { createParameterPatterns, toWildcardRegex, WILDCARDS } from '../to-request-pattern.js';
import { formatBodyLabel, formatPathLabel, splitSegment } from './request-values.js';
import type { RequestValue } from './request-values.js';
import { getExpectedJsonText } from './sample-request.js';

/** Excludes leading zeros, which are invalid in a JSON number. */
const JSON_INTEGER = '(0|[1-9][0-9]*)';

/** The request values that a generalized pattern allows to vary. */
export interface VariableFields {
  valuesByLabel: ReadonlyMap<string, RequestValue>;
  /** Labels of the values that a template outputs as a JSON number. */
  numericLabels: ReadonlySet<string>;
}

/** Returns `pattern` with each of `variableFields` matching any value of its format. */
export function generalizeRequestPattern(
  pattern: RequestPattern,
  sample: MockRequest,
  variableFields: VariableFields,
): RequestPattern {
  const {
    url: _url,
    urlPattern: _pattern,
    urlPath: _path,
    queryParameters: declaredParameters = {},
    ...rest
  } = pattern;
  const query = {
    ...declaredParameters,
    ...Object.fromEntries(createParameterPatterns(sample.url.slice(sample.path.length + 1))),
  };
  const { method, formParameters, bodyPatterns, graphql } = rest;
  return {
    method,
    ...createPathPattern(sample.path, variableFields),
    ...(Object.keys(query).length > 0 && {
      queryParameters: generalizeParameters('query', query, variableFields),
    }),
    ...rest,
    // `bodyPatterns` also matches the variables, and can allow them to vary.
    ...(graphql?.query &&
      bodyPatterns && { graphql: { operationName: graphql.operationName, query: graphql.query } }),
    ...(formParameters && {
      formParameters: generalizeParameters('form', formParameters, variableFields),
    }),
    ...(bodyPatterns && {
      bodyPatterns: bodyPatterns.map((body) => generalizeBodyPattern(body, variableFields)),
    }),
  };
}

function getValueRegex({ label, format }: RequestValue, { numericLabels }: VariableFields): string {
  return numericLabels.has(label) ? JSON_INTEGER : (format?.regex ?? '.+');
}

function createPathPattern(path: string, variableFields: VariableFields): RequestPattern {
  const segments = path.split('/').map((segment, segmentIndex) => {
    const requestValue = variableFields.valuesByLabel.get(formatPathLabel(segmentIndex));
    return requestValue
      ? getValueRegex(requestValue, variableFields) + escapeRegex(splitSegment(segment)[1])
      : toWildcardRegex(segment, WILDCARDS.segment);
  });
  const pathRegex = segments.join('/');
  return pathRegex === escapeRegex(path) ? { urlPath: path } : { urlPathPattern: pathRegex };
}

function generalizeParameters(
  requestPart: string,
  patterns: Record<string, ValuePattern>,
  variableFields: VariableFields,
): Record<string, ValuePattern> {
  const sortedEntries = Object.entries(patterns).sort(([left], [right]) => (left < right ? -1 : 1));
  return mapValues(Object.fromEntries(sortedEntries), (pattern, name) => {
    const requestValue = variableFields.valuesByLabel.get(`${requestPart} ${name}`);
    return requestValue ? { matches: getValueRegex(requestValue, variableFields) } : pattern;
  });
}

function generalizeBodyPattern(
  pattern: ValuePattern,
  { valuesByLabel }: VariableFields,
): ValuePattern {
  const bodyValues = [...valuesByLabel.values()].filter(
    ({ requestPart }) => requestPart === 'body',
  );
  if (bodyValues.length === 0) return pattern;
  let text = rewriteJsonLeaves(
    getExpectedJsonText(pattern),
    ({ path, rawText, isPropertyName }) => {
      const type = isPropertyName ? undefined : valuesByLabel.get(formatBodyLabel(path))?.type;
      return type ? JSON.stringify(`\${json-unit.any-${type}}`) : rawText;
    },
  );
  for (const { path } of bodyValues.filter(({ type }) => type === 'list')) {
    text = applyEdits(text, modify(text, [...(path ?? [])], WILDCARDS.json, {}));
  }
  return { ...pattern, equalToJson: toJsonField(text) };
}
