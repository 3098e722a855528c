import { mapValues } from '../../../support/objects.js';
import { generateBestEffortSample, generateSample } from '../../openapi/generate/sample.js';
import { matchesSchema } from '../../openapi/schema/schema-errors.js';
import { flattenAllOf } from '../../openapi/schema/schema.js';
import type { Schema } from '../../openapi/schema/schema.js';
import { isItemObject, parseNumber, toScalarText } from '../json-values.js';
import type { ResourceItem } from '../types.js';
import { findElementSchema, getObjectShape, isObjectSchema } from './object-shape.js';

/** The properties that may receive a value that refers to an object, as in `assignee: "ada"`. */
const REFERENCE_FIELDS = ['login', 'username', 'number', 'name', 'id'];

const emptyValueCache = new WeakMap<Schema, unknown>();

/** The validator does not know `JSON.rawJSON`, so a long integer is validated as a number. */
export function isValidValue(value: unknown, schema: Schema): boolean {
  return matchesSchema(JSON.isRawJSON(value) ? Number(value.rawJSON) : value, schema);
}

/**
 * Returns the value of a required property that nothing has set: the first valid one of `null`,
 * `[]`, `false`, an example, 0 and a sample. An object has only its required properties.
 */
export function getEmptyValue(schema: Schema): unknown {
  if (emptyValueCache.has(schema)) return emptyValueCache.get(schema);
  // Ends the recursion in a schema that requires itself.
  emptyValueCache.set(schema, undefined);
  const examples = flattenAllOf([schema]).flatMap((part) => part.examples ?? []);
  const candidates = isObjectSchema(schema)
    ? () => [addRequiredProperties({}, schema)]
    : () => [[], false, ...examples, 0];
  const value = matchesSchema(null, schema)
    ? null
    : (candidates().find((candidate) => matchesSchema(candidate, schema)) ??
      generateSample(schema) ??
      generateBestEffortSample(schema));
  emptyValueCache.set(schema, value);
  return value;
}

export function addRequiredProperties(value: ResourceItem, schema: Schema): ResourceItem {
  const shape = getObjectShape(schema, value);
  const entries = shape.requiredNames
    .filter((name) => !Object.hasOwn(value, name))
    .map((name) => [name, getEmptyValue(shape.getPropertySchema(name))] as const)
    .filter(([, emptyValue]) => emptyValue !== undefined);
  return entries.length === 0 ? value : { ...value, ...Object.fromEntries(entries) };
}

/** Adds the required properties of each object in `value`. It changes no existing value. */
export function completeValue(value: unknown, schema: Schema): unknown {
  if (Array.isArray(value)) {
    const elementSchema = findElementSchema(schema) ?? {};
    return value.map((element) => completeValue(element, elementSchema));
  }
  if (!isItemObject(value) || matchesSchema(value, schema)) return value;
  const shape = getObjectShape(schema, value);
  const completed = mapValues(value, (child, name) =>
    completeValue(child, shape.getPropertySchema(name)),
  );
  return addRequiredProperties(completed, schema);
}

/**
 * Converts a value from a request to one that is valid for `schema`, or returns `undefined`. A form
 * has only strings, and a request often refers by name to what a response has as an object.
 */
export function convertValue(value: unknown, schema: Schema): unknown {
  if (isValidValue(value, schema)) return value;
  if (value === null) return undefined;
  for (const candidate of generateConversions(value, schema))
    if (isValidValue(candidate, schema)) return candidate;
  return undefined;
}

/** Converts each property of `value`, omits those that cannot be, and adds the required ones. */
export function convertObject(value: ResourceItem, schema: Schema): ResourceItem {
  const shape = getObjectShape(schema, value);
  const entries = Object.entries(value)
    .map(([name, child]) => [name, convertValue(child, shape.getPropertySchema(name))] as const)
    .filter(([, child]) => child !== undefined);
  return addRequiredProperties(Object.fromEntries(entries), schema);
}

function* generateConversions(value: unknown, schema: Schema): Generator {
  const text = toScalarText(value);
  if (text !== undefined) {
    yield text;
    if (/^-?(0|[1-9]\d*)(\.\d+)?$/.test(text)) yield parseNumber(text);
    if (text === 'true' || text === 'false') yield text === 'true';
    if (text === '') return yield null;
  }
  const elementSchema = isItemObject(value) ? undefined : findElementSchema(schema);
  if (elementSchema) {
    const elements: unknown[] = Array.isArray(value) ? value : [value];
    yield elements.flatMap((element) => {
      const converted = convertValue(element, elementSchema);
      return converted === undefined ? [] : [converted];
    });
  }
  if (!isObjectSchema(schema)) return;
  if (text === undefined) {
    // The form fields `a[0]` and `a[1]` are parsed as an array, even if `a` is a dictionary.
    const object = convertObject({ ...(value as ResourceItem) }, schema);
    yield object;
    yield generateSample(schema, object);
    return;
  }
  const shape = getObjectShape(schema);
  const field = REFERENCE_FIELDS.find(
    (name) => shape.declares(name) && isValidValue(value, shape.getPropertySchema(name)),
  );
  if (field !== undefined) yield addRequiredProperties({ [field]: value }, schema);
}
