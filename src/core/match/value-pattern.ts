import type { ValuePattern } from '../../formats/wiremock/types.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import { suggestNearestName } from '../../support/text.js';
import { FieldError } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';
import { PATTERN_FIELDS } from '../mapping/pattern-schema.js';
import { createAnyValueMatcher, createValueListMatcher } from './multi-value-matcher.js';
import type { MultiValueMatcher } from './multi-value-matcher.js';
import { createEqualToJsonMatcher } from './operators/equal-to-json.js';
import { createAndMatcher, createNotMatcher, createOrMatcher } from './operators/logic.js';
import { createNumberMatcher } from './operators/number.js';
import type { NumberOperator } from './operators/number.js';
import {
  ABSENT_MATCHER,
  ANYTHING_MATCHER,
  createBinaryEqualToMatcher,
  createContainsMatcher,
  createEqualToMatcher,
  createPathTemplateMatcher,
  createRegexMatcher,
} from './operators/text.js';
import { isCollectingDiagnostics, reportIgnoredField } from './pattern-diagnostics.js';
import type { ValueMatcher } from './request-matcher.js';

const loadExtendedOperators = defineLazyModule(
  () => require('./extended-operators.js') as typeof import('./extended-operators.js'),
);

/**
 * `fieldPath` is the path of the operator's field, and `pattern` is the object that contains it.
 */
type OperatorCompiler<Name extends keyof ValuePattern> = (
  operand: NonNullable<ValuePattern[Name]>,
  fieldPath: FieldPath,
  pattern: ValuePattern,
) => ValueMatcher;

function createDateOperatorCompiler(
  name: 'before' | 'after' | 'equalToDateTime',
): OperatorCompiler<typeof name> {
  return (_operand, fieldPath, pattern) => {
    const { createDateMatcher } = loadExtendedOperators();
    return createDateMatcher(name, pattern, fieldPath);
  };
}

function createNumberOperatorCompiler(name: NumberOperator): OperatorCompiler<NumberOperator> {
  return (operand, fieldPath) => createNumberMatcher(name, operand, fieldPath);
}

/** Returns the matcher for the values that a JSONPath or XPath selects, if `operand` has one. */
function compileNestedPattern(
  operand: string | ValuePattern,
  fieldPath: FieldPath,
): ValueMatcher | undefined {
  return typeof operand === 'string' ? undefined : compileValuePattern(operand, fieldPath);
}

function getExpression(operand: string | { expression: string }): string {
  return typeof operand === 'string' ? operand : operand.expression;
}

const OPERATOR_COMPILERS: { [Name in keyof ValuePattern]: OperatorCompiler<Name> } = {
  equalTo: (text, _fieldPath, pattern) => createEqualToMatcher(text, pattern.caseInsensitive),
  binaryEqualTo: createBinaryEqualToMatcher,
  contains: createContainsMatcher,
  doesNotContain: (text) => createNotMatcher(createContainsMatcher(text)),
  matches: createRegexMatcher,
  doesNotMatch: (source, fieldPath) => createNotMatcher(createRegexMatcher(source, fieldPath)),
  absent: () => ABSENT_MATCHER,
  anything: () => ANYTHING_MATCHER,
  and: (patterns, fieldPath) => createAndMatcher(compileValuePatterns(patterns, fieldPath)),
  or: (patterns, fieldPath) => createOrMatcher(compileValuePatterns(patterns, fieldPath)),
  not: (pattern, fieldPath) => createNotMatcher(compileValuePattern(pattern, fieldPath)),
  equalToJson: (_operand, fieldPath, pattern) => createEqualToJsonMatcher(pattern, fieldPath),
  matchesPathTemplate: createPathTemplateMatcher,
  matchesJsonPath(operand, fieldPath) {
    const { createJsonPathMatcher } = loadExtendedOperators();
    const comparesJson = typeof operand !== 'string' && listOperators(operand)[0] === 'equalToJson';
    return createJsonPathMatcher(
      getExpression(operand),
      compileNestedPattern(operand, fieldPath),
      comparesJson,
      fieldPath,
    );
  },
  matchesJsonSchema(_operand, fieldPath, pattern) {
    const { createJsonSchemaMatcher } = loadExtendedOperators();
    return createJsonSchemaMatcher(pattern, fieldPath);
  },
  equalToXml(_operand, fieldPath, pattern) {
    const { createEqualToXmlMatcher } = loadExtendedOperators();
    return createEqualToXmlMatcher(pattern, fieldPath);
  },
  matchesXPath(operand, fieldPath, pattern) {
    const { createXPathMatcher } = loadExtendedOperators();
    const nestedNamespaces = typeof operand === 'string' ? undefined : operand.xPathNamespaces;
    const namespaces = pattern.xPathNamespaces ?? nestedNamespaces ?? {};
    return createXPathMatcher(
      getExpression(operand),
      namespaces,
      compileNestedPattern(operand, fieldPath),
      fieldPath,
    );
  },
  equalToNumber: createNumberOperatorCompiler('equalToNumber'),
  greaterThanNumber: createNumberOperatorCompiler('greaterThanNumber'),
  greaterThanEqualNumber: createNumberOperatorCompiler('greaterThanEqualNumber'),
  lessThanNumber: createNumberOperatorCompiler('lessThanNumber'),
  lessThanEqualNumber: createNumberOperatorCompiler('lessThanEqualNumber'),
  before: createDateOperatorCompiler('before'),
  after: createDateOperatorCompiler('after'),
  equalToDateTime: createDateOperatorCompiler('equalToDateTime'),
};

/**
 * WireMock writes `null` for an unset field, but `absent` and `equalToJson` accept it as an
 * operand.
 */
function hasOperand(name: string, operand: unknown): boolean {
  return operand === null ? name === 'absent' || name === 'equalToJson' : operand !== undefined;
}

/** Returns the operators of `pattern`, in declaration order. */
export function listOperators(pattern: ValuePattern): (keyof ValuePattern)[] {
  const names = Object.keys(pattern) as (keyof ValuePattern)[];
  return names.filter(
    (name) => Object.hasOwn(OPERATOR_COMPILERS, name) && hasOperand(name, pattern[name]),
  );
}

export function compileValuePattern(pattern: ValuePattern, fieldPath: FieldPath): ValueMatcher {
  const name = pattern.binaryEqualTo ? 'binaryEqualTo' : listOperators(pattern)[0];
  if (name === undefined) throw createMissingOperatorError(pattern, fieldPath);
  if (isCollectingDiagnostics()) {
    for (const field of listUnknownFields(pattern))
      reportIgnoredField(
        [...fieldPath, field],
        `is not a known field, and is ignored.${suggestNearestName(field, PATTERN_FIELDS)}`,
      );
  }
  const compileOperator = OPERATOR_COMPILERS[name] as OperatorCompiler<keyof ValuePattern>;
  return compileOperator(pattern[name] as object, [...fieldPath, name], pattern);
}

export function compileValuePatterns(
  patterns: readonly ValuePattern[],
  fieldPath: FieldPath,
): ValueMatcher[] {
  return patterns.map((pattern, index) => compileValuePattern(pattern, [...fieldPath, index]));
}

/** Compiles the pattern of a repeatable field, which also supports `hasExactly` and `includes`. */
export function compileMultiValuePattern(
  pattern: ValuePattern,
  fieldPath: FieldPath,
): MultiValueMatcher {
  const { hasExactly, includes } = pattern;
  if (hasExactly)
    return createValueListMatcher(
      compileValuePatterns(hasExactly, [...fieldPath, 'hasExactly']),
      'exactly',
    );
  if (includes)
    return createValueListMatcher(
      compileValuePatterns(includes, [...fieldPath, 'includes']),
      'including',
    );
  return createAnyValueMatcher(compileValuePattern(pattern, fieldPath));
}

function listUnknownFields(pattern: ValuePattern): string[] {
  return Object.keys(pattern).filter((field) => !PATTERN_FIELDS.includes(field));
}

function createMissingOperatorError(pattern: ValuePattern, fieldPath: FieldPath): FieldError {
  const operators = Object.keys(OPERATOR_COMPILERS);
  const [unknownField] = listUnknownFields(pattern);
  if (unknownField === undefined)
    return new FieldError(fieldPath, `needs one of: ${operators.join(', ')}.`);
  const hint =
    suggestNearestName(unknownField, PATTERN_FIELDS) || ` Use one of: ${operators.join(', ')}.`;
  return new FieldError([...fieldPath, unknownField], `is not a known field.${hint}`);
}
