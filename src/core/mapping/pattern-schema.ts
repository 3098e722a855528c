import * as v from 'valibot';
import { MAX_TIMER_MILLISECONDS } from '../../support/limits.js';
import {
  createMustBeMessage,
  createStrictObjectSchema,
  rejectArrays,
} from '../../support/validation.js';
import { createPresentFieldsSchema } from './sparse-schema.js';

export const millisecondsSchema = v.pipe(
  v.number(),
  v.minValue(0),
  v.maxValue(MAX_TIMER_MILLISECONDS),
);
export const singleLineSchema = v.pipe(
  v.string(),
  v.regex(/^[^\r\n]*$/, 'must not contain a line break.'),
);
export const optionalStringSchema = v.nullish(v.string());
export const optionalBase64Schema = v.nullish(
  v.pipe(v.string(), v.regex(/^[A-Za-z\d+/\s]*={0,2}\s*$/, createMustBeMessage('base64'))),
);
export const optionalBooleanSchema = v.nullish(v.boolean());
export const integerSchema = v.pipe(v.number(), v.integer());
export const optionalStringArraySchema = v.nullish(v.array(v.string()));
export const recordSchema = v.record(v.string(), v.unknown());
export const optionalUnknownSchema = v.optional(v.unknown());

export const graphqlSchema = createStrictObjectSchema({
  operationName: optionalStringSchema,
  query: optionalStringSchema,
  variables: v.nullish(recordSchema),
});

const numberOperandSchema = v.nullish(v.union([v.number(), v.string()]));
const methodListSchema = v.optional(v.array(v.string()));
const methodSchema = v.union([
  v.string(),
  createStrictObjectSchema({ oneOf: methodListSchema, noneOf: methodListSchema }),
]);

const nestedPatternSchema: v.GenericSchema = v.lazy(() => valuePatternSchema);
const expressionOperandSchema: v.GenericSchema = v.nullish(
  v.union([v.string(), v.lazy(() => expressionPatternSchema)]),
);

/** The names of XMLUnit's `ComparisonType` constants, which `exemptedComparisons` accepts. */
const XML_COMPARISONS = `ATTR_NAME_LOOKUP ATTR_VALUE ATTR_VALUE_EXPLICITLY_SPECIFIED CHILD_LOOKUP
  CHILD_NODELIST_LENGTH CHILD_NODELIST_SEQUENCE DOCTYPE_NAME DOCTYPE_PUBLIC_ID DOCTYPE_SYSTEM_ID
  ELEMENT_NUM_ATTRIBUTES ELEMENT_TAG_NAME HAS_DOCTYPE_DECLARATION NAMESPACE_PREFIX NAMESPACE_URI
  NODE_TYPE NO_NAMESPACE_SCHEMA_LOCATION PROCESSING_INSTRUCTION_DATA PROCESSING_INSTRUCTION_TARGET
  SCHEMA_LOCATION TEXT_VALUE XML_ENCODING XML_STANDALONE XML_VERSION`.split(/\s+/);

const operatorFieldSchemas = {
  equalTo: optionalStringSchema,
  caseInsensitive: optionalBooleanSchema,
  binaryEqualTo: optionalBase64Schema,
  contains: optionalStringSchema,
  doesNotContain: optionalStringSchema,
  matches: optionalStringSchema,
  doesNotMatch: optionalStringSchema,
  matchesPathTemplate: optionalStringSchema,
  absent: optionalUnknownSchema,
  anything: optionalUnknownSchema,
  and: v.nullish(v.array(nestedPatternSchema)),
  or: v.nullish(v.array(nestedPatternSchema)),
  not: v.nullish(nestedPatternSchema),
  hasExactly: v.nullish(v.array(nestedPatternSchema)),
  includes: v.nullish(v.array(nestedPatternSchema)),
  equalToJson: optionalUnknownSchema,
  ignoreArrayOrder: optionalBooleanSchema,
  ignoreExtraElements: optionalBooleanSchema,
  matchesJsonPath: expressionOperandSchema,
  matchesJsonSchema: optionalUnknownSchema,
  schemaVersion: v.nullish(v.picklist(['V4', 'V6', 'V7', 'V201909', 'V202012'])),
  equalToXml: optionalStringSchema,
  enablePlaceholders: optionalBooleanSchema,
  placeholderOpeningDelimiterRegex: optionalStringSchema,
  placeholderClosingDelimiterRegex: optionalStringSchema,
  exemptedComparisons: v.nullish(v.array(v.picklist(XML_COMPARISONS))),
  ignoreOrderOfSameNode: optionalBooleanSchema,
  namespaceAwareness: v.nullish(v.picklist(['STRICT', 'LEGACY', 'NONE'])),
  matchesXPath: expressionOperandSchema,
  xPathNamespaces: v.nullish(v.record(v.string(), v.string())),
  equalToNumber: numberOperandSchema,
  greaterThanNumber: numberOperandSchema,
  greaterThanEqualNumber: numberOperandSchema,
  lessThanNumber: numberOperandSchema,
  lessThanEqualNumber: numberOperandSchema,
  before: optionalStringSchema,
  after: optionalStringSchema,
  equalToDateTime: optionalStringSchema,
  actualFormat: optionalStringSchema,
  truncateExpected: optionalStringSchema,
  truncateActual: optionalStringSchema,
  applyTruncationLast: optionalBooleanSchema,
  expectedOffset: v.nullish(integerSchema),
  expectedOffsetUnit: optionalStringSchema,
};

export const PATTERN_FIELDS: readonly string[] = [
  ...Object.keys(operatorFieldSchemas),
  'expression',
];

/**
 * Allows unknown fields next to an operator: WireMock ignores them, and existing mappings have
 * them.
 */
export const valuePatternSchema = v.looseObject(operatorFieldSchemas);
const expressionPatternSchema: v.GenericSchema = v.looseObject(
  { expression: v.string(), ...operatorFieldSchemas },
  (issue) =>
    issue.expected === 'Object' ? createMustBeMessage('an object')(issue) : 'is required.',
);

const sparseValuePatternSchema = createPresentFieldsSchema(valuePatternSchema);
const namedPatternsSchema = v.nullish(rejectArrays(v.record(v.string(), sparseValuePatternSchema)));
const bodyPatternsSchema = v.nullish(v.array(sparseValuePatternSchema));

export const requestPatternSchema: v.GenericSchema = createPresentFieldsSchema(
  createStrictObjectSchema({
    method: v.nullish(methodSchema),
    url: optionalStringSchema,
    urlPattern: optionalStringSchema,
    urlPath: optionalStringSchema,
    urlPathPattern: optionalStringSchema,
    urlPathTemplate: optionalStringSchema,
    scheme: optionalStringSchema,
    host: v.nullish(valuePatternSchema),
    port: v.nullish(integerSchema),
    clientIp: v.nullish(valuePatternSchema),
    pathParameters: namedPatternsSchema,
    queryParameters: namedPatternsSchema,
    formParameters: namedPatternsSchema,
    headers: namedPatternsSchema,
    cookies: namedPatternsSchema,
    basicAuthCredentials: v.nullish(
      createStrictObjectSchema({ username: v.string(), password: v.string() }),
    ),
    bodyPatterns: bodyPatternsSchema,
    multipartPatterns: v.nullish(
      v.array(
        createStrictObjectSchema({
          name: optionalStringSchema,
          fileName: optionalStringSchema,
          matchingType: v.nullish(v.picklist(['ALL', 'ANY'])),
          headers: namedPatternsSchema,
          bodyPatterns: bodyPatternsSchema,
        }),
      ),
    ),
    customMatcher: v.nullish(
      createStrictObjectSchema({ name: v.string(), parameters: v.nullish(recordSchema) }),
    ),
    graphql: v.nullish(graphqlSchema),
  }),
);
