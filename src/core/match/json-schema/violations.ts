import type { OutputUnit, Validator } from '@cfworker/json-schema';
import { percentDecode } from '../../../formats/url-encoding.js';
import { formatPath } from '../../../support/validation.js';
import type { FieldPath } from '../../../support/validation.js';
import { ABSENT_LABEL, createDifference } from '../difference.js';
import { describeJson } from '../json-compare.js';
import type { Difference } from '../request-matcher.js';

const MAX_VIOLATIONS = 10;
/** Keywords whose error only announces the errors of a subschema, which follow it. */
const WRAPPER_KEYWORD =
  /^(?:\$\w*ref|allOf|if|dependencies|dependentSchemas|(?:prefix|additional|unevaluated)?items|(?:pattern|additional|unevaluated)?properties)$/i;
/** Keywords whose nested errors would mislead: no particular item or property value is wrong. */
const AGGREGATE_KEYWORD = /^(?:contains|minContains|propertyNames)$/;

/** Returns the validation errors of `value` that are specific enough to display. */
export function listSchemaViolations(validator: Validator, value: unknown): OutputUnit[] {
  const violations: OutputUnit[] = [];
  let skippedLocation: string | undefined;
  for (const error of validator.validate(value).errors) {
    const { keyword, keywordLocation, params } = error;
    const isAggregate = AGGREGATE_KEYWORD.test(keyword);
    const isNested = skippedLocation && `${keywordLocation}/`.startsWith(`${skippedLocation}/`);
    if (isNested && !(isAggregate && keywordLocation === skippedLocation)) continue;
    if (WRAPPER_KEYWORD.test(keyword) && params?.missingProperty === undefined) continue;
    if (isAggregate) skippedLocation = keywordLocation.replace(/minContains$/, 'contains');
    if (violations.push(error) === MAX_VIOLATIONS) break;
  }
  return violations;
}

/** `root` is the validated value. `rootLabel` is the prefix of the field name, as in `body $`. */
export function createViolationDifference(
  violation: OutputUnit,
  validator: Validator,
  root: unknown,
  rootLabel: string,
): Difference {
  const { value, path } = resolveJsonPointer(root, violation.instanceLocation);
  const { missingProperty, property } = violation.params ?? {};
  if (missingProperty !== undefined)
    return createDifference(
      formatPath([...path, missingProperty], rootLabel),
      'a value',
      ABSENT_LABEL,
    );
  const field = formatPath(path, rootLabel);
  if (violation.keyword === 'false') {
    const expected = path.length > 0 ? ABSENT_LABEL : 'no value, because the schema is false';
    return createDifference(field, expected, describeJson(value));
  }
  const received =
    violation.keyword === 'propertyNames'
      ? `the property name ${describeJson(property)}`
      : describeJson(value);
  return createDifference(field, describeConstraint(violation, validator), received);
}

function describeConstraint(violation: OutputUnit, validator: Validator): string {
  const { keyword, absoluteKeywordLocation = '' } = violation;
  const schema = validator.resolve(absoluteKeywordLocation.replace(/\/[^/]*$/, ''));
  const constraint: unknown = typeof schema === 'object' ? schema[keyword] : undefined;
  if (keyword === 'const') return describeJson(constraint);
  if (keyword === 'enum') return `one of ${describeJson(constraint)}`;
  if (keyword === 'type') return `a value of type ${[constraint].flat().join(' or ')}`;
  if (keyword === 'pattern') return `a match for ${String(constraint)}`;
  return `a value that satisfies "${keyword}": ${describeJson(constraint)}`;
}

/** `pointer` is a JSON Pointer in URI fragment form, as in `#/lines/0/unit%20price`. */
function resolveJsonPointer(root: unknown, pointer: string): { value: unknown; path: FieldPath } {
  const path: (string | number)[] = [];
  let value = root;
  for (const segment of pointer.split('/').slice(1)) {
    const key = percentDecode(segment).replaceAll('~1', '/').replaceAll('~0', '~');
    path.push(Array.isArray(value) ? Number(key) : key);
    value = Reflect.get(Object(value) as object, key);
  }
  return { value, path };
}
