import type { MockRequest } from '../../../core/match/mock-request.js';
import { percentDecode } from '../../../formats/url-encoding.js';
import type { RequestPattern } from '../../../formats/wiremock/types.js';
import { formatPath } from '../../../support/validation.js';
import type { FieldPath } from '../../../support/validation.js';
import { getFieldName, listJsonLeaves, parseJsonDocument } from '../json-leaves.js';
import type { JsonLeaf } from '../json-leaves.js';
import { REDACTED } from '../rewrite-capture.js';
import { detectFieldFormat, detectValueFormat } from './value-format.js';
import type { ValueFormat } from './value-format.js';

/** A request value that a pattern can allow to vary and that a template can echo. */
export interface RequestValue {
  requestPart: 'path' | 'query' | 'form' | 'body';
  /** Such as `query page` or `body $.user.name`. Unique, except for two encodings of one value. */
  label: string;
  /** The parameter or field name; for a path segment, the preceding segment. */
  name: string;
  text: string;
  /** `list` is an entire JSON array. */
  type: 'string' | 'number' | 'boolean' | 'list';
  format: ValueFormat | undefined;
  /** Set only for a value in a JSON body. */
  path?: FieldPath;
  /** The Handlebars expression that reads the value from the request. */
  expression: string;
}

/** A body with more values is treated as opaque data, because searching it for echoes is slow. */
const MAX_BODY_VALUES = 200;
const TEMPLATE_SAFE_NAME = /^[\w-]+$/;

export function formatPathLabel(segmentIndex: number): string {
  return `path segment ${segmentIndex}`;
}

export function formatBodyLabel(path: FieldPath): string {
  return `body ${formatPath(path, '$')}`;
}

export function extractRequestValues(sample: MockRequest, pattern: RequestPattern): RequestValue[] {
  const isJson =
    pattern.bodyPatterns?.length === 1 && pattern.bodyPatterns[0]?.equalToJson !== undefined;
  const requestValues = [
    ...extractPathValues(sample.path),
    ...extractParameterValues('query', sample.query),
    ...(pattern.formParameters ? extractParameterValues('form', sample.form) : []),
    ...(isJson ? extractBodyValues(sample.body?.text ?? '') : []),
  ];
  const isGraphqlField = ({ path }: RequestValue): boolean =>
    pattern.graphql !== undefined && path !== undefined && path[0] !== 'variables';
  return requestValues
    .filter((requestValue) => !isGraphqlField(requestValue))
    .filter(({ text }) => text !== '' && !text.includes(REDACTED) && !text.includes('{json-unit.'));
}

/** Splits `42.pdf` into its value and its extension. */
export function splitSegment(segment: string): [value: string, extension: string] {
  const [extension = ''] = /\.[a-z]{2,4}$/.exec(segment) ?? [];
  return [segment.slice(0, segment.length - extension.length), extension];
}

function extractPathValues(path: string): RequestValue[] {
  return path.split('/').flatMap((segment, segmentIndex, segments) => {
    const [text, extension] = splitSegment(segment);
    const format = detectValueFormat(text);
    if (!format) return [];
    const segmentExpression = `request.path.[${segmentIndex - 1}]`;
    const requestValue: RequestValue = {
      requestPart: 'path',
      label: formatPathLabel(segmentIndex),
      name: segments[segmentIndex - 1] ?? '',
      text,
      type: 'string',
      format,
      expression: extension ? `replace ${segmentExpression} '${extension}' ''` : segmentExpression,
    };
    if (!text.includes('%')) return requestValue;
    // A template reads the segment decoded, but a response may echo it encoded or decoded.
    return [
      { ...requestValue, text: percentDecode(text) },
      { ...requestValue, expression: `urlEncode ${toHelperArgument(requestValue)}` },
    ];
  });
}

export function toHelperArgument({ expression }: RequestValue): string {
  return expression.includes(' ') ? `(${expression})` : expression;
}

function extractParameterValues(
  requestPart: 'query' | 'form',
  parameters: MockRequest['query'],
): RequestValue[] {
  return [...parameters].flatMap(([name, [text = '', ...otherValues]]) => {
    if (otherValues.length > 0 || !TEMPLATE_SAFE_NAME.test(name)) return [];
    const expression = `${requestPart === 'query' ? 'request.query' : 'form'}.[${name}].[0]`;
    return {
      requestPart,
      label: `${requestPart} ${name}`,
      name,
      text,
      type: 'string',
      format: detectFieldFormat(name, text),
      expression,
    };
  });
}

function extractBodyValues(body: string): RequestValue[] {
  const document = parseJsonDocument(body);
  const leaves = document
    ? listJsonLeaves(body).filter(({ isPropertyName, value }) => !isPropertyName && value !== null)
    : [];
  if (!document || leaves.length > MAX_BODY_VALUES) return [];
  const lists = findArrays(document, []).map(([path, list]) =>
    createBodyValue(path, JSON.stringify(list), 'list'),
  );
  const values = leaves.map(({ path, value, rawText }: JsonLeaf) =>
    createBodyValue(
      path,
      typeof value === 'string' ? value : rawText,
      typeof value as RequestValue['type'],
    ),
  );
  return [...lists, ...values].filter((value) => value !== undefined);
}

function findArrays(value: unknown, path: FieldPath): [FieldPath, unknown[]][] {
  if (Array.isArray(value)) return path.length > 0 ? [[path, value]] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([name, child]) => findArrays(child, [...path, name]));
}

function createBodyValue(
  path: FieldPath,
  text: string,
  type: RequestValue['type'],
): RequestValue | undefined {
  if (!path.every((key) => typeof key === 'number' || TEMPLATE_SAFE_NAME.test(key)))
    return undefined;
  const name = getFieldName(path);
  const jsonPathSuffix = path
    .map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`))
    .join('');
  const expression = `jsonPath request.body '$${jsonPathSuffix}'`;
  return {
    requestPart: 'body',
    label: formatBodyLabel(path),
    path,
    name,
    text,
    type,
    format: detectFieldFormat(name, text),
    expression,
  };
}
