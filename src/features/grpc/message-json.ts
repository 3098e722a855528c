import { types } from 'node:util';
import { Enum, Type } from 'protobufjs';
import type { Field, MapField } from 'protobufjs';
import { fromJson, toJson } from 'protobufjs/ext/protojson.js';
import { isAsymmetricMatcher } from '../../core/match/expected-value.js';
import { isRecord, mapValues } from '../../support/objects.js';
import { formatQuotedList, suggestNearestName } from '../../support/text.js';
import { FieldError } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';
import { getTypeName } from './schema.js';

export interface NormalizeOptions {
  /** Whether `value` stands for several values, so that it must be retained without validation. */
  isWildcard?(value: unknown): boolean;
  /**
   * Returns what replaces the `value` of a field that canonical JSON omits if it is `defaultValue`.
   * `value` is `undefined` if it is the default, and otherwise a wildcard.
   */
  replaceOmittable?(value: unknown, defaultValue: unknown): unknown;
}

/** The well-known types whose JSON is not an object of their fields, with a description of it. */
const SPECIAL_TYPES = new Map([
  [
    'Any',
    'an object whose "@type" names a message in <root>/grpc, with the fields of that message',
  ],
  ['Duration', 'a duration such as "1.5s"'],
  ['FieldMask', 'a string of camelCase paths such as "total,customer.name"'],
  ['ListValue', 'an array'],
  ['Struct', 'an object'],
  ['Timestamp', 'a Date, or a timestamp such as "2030-01-31T12:00:00Z"'],
  ['Value', 'a JSON value'],
]);
const WRAPPER_TYPE = /^\.google\.protobuf\.(Double|Float|U?Int(32|64)|Bool|String|Bytes)Value$/;

/**
 * Returns `value` in canonical proto3 JSON, which is how requests are matched and journaled. It also
 * takes the `.proto` names of fields, a `bigint`, a `Date` and bytes. Throws a `FieldError` that
 * quotes no value, since one may be a secret.
 */
export function normalizeMessage(
  type: Type,
  value: unknown,
  path: FieldPath,
  options: NormalizeOptions = {},
): unknown {
  if (options.isWildcard?.(value)) return value;
  if (hasSpecialJson(type)) {
    if (containsWildcard(value, options)) return value;
    const json = toPlainJson(value, WRAPPER_TYPE.test(type.fullName) ? String : Number);
    return convertOrThrow(type, json, () => createTypeError(type, path));
  }
  if (!isRecord(value) || Symbol.iterator in value || types.isPromise(value))
    throw createTypeError(type, path);
  const normalized: Record<string, unknown> = {};
  const keysByGroup = new Map<object, string>();
  for (const [key, fieldValue] of Object.entries(value)) {
    // `$typeName` is in each message from protobuf-es.
    if (fieldValue === undefined || key === '$typeName') continue;
    const fieldPath = [...path, key];
    const field = requireField(type, key, fieldPath);
    const isUnset =
      fieldValue === null && field.resolvedType?.fullName !== '.google.protobuf.Value';
    if (!isUnset) claimField(keysByGroup, field, key, fieldPath);
    let json = isUnset ? undefined : normalizeField(field, fieldValue, fieldPath, options);
    const isOmitted = isUnset || isOmittedValue(field, json);
    if (isOmitted || options.isWildcard?.(json)) {
      const retained = isOmitted ? undefined : json;
      json = options.replaceOmittable?.(retained, getDefaultJson(field)) ?? retained;
    }
    if (json !== undefined) normalized[getJsonName(field)] = json;
  }
  return normalized;
}

/** Options for the `json` of a match, in which a default value matches a field that JSON omits. */
export const MATCH_OPTIONS: NormalizeOptions = {
  isWildcard: (value) => isAsymmetricMatcher(value) || types.isRegExp(value),
  replaceOmittable(wildcard, defaultValue) {
    if (wildcard === undefined) {
      return {
        asymmetricMatch: (actual: unknown) => actual === undefined,
        toAsymmetricMatcher: () => JSON.stringify(defaultValue) ?? 'absent',
      };
    }
    if (!isAsymmetricMatcher(wildcard) || defaultValue === undefined) return wildcard;
    return new Proxy(wildcard, {
      get: (target, key) =>
        key === 'asymmetricMatch'
          ? (actual: unknown) => target.asymmetricMatch(actual ?? defaultValue)
          : Reflect.get(target, key),
    });
  },
};

export function hasSpecialJson({ fullName, name }: Type): boolean {
  return (
    fullName.startsWith('.google.protobuf.') &&
    (SPECIAL_TYPES.has(name) || WRAPPER_TYPE.test(fullName))
  );
}

/** `path` ends in `key`, which is the field's JSON name or its name in the `.proto` file. */
export function requireField(type: Type, key: string, path: FieldPath): Field {
  const fields = type.fieldsArray;
  const field = fields.find(
    (candidate) =>
      getJsonName(candidate) === key || candidate.name === key || candidate.protoName === key,
  );
  if (field) return field;
  const names = fields.map(getJsonName);
  throw new FieldError(
    path,
    `is not a field of ${getTypeName(type)}.${suggestNearestName(key, names) || ` Its fields are: ${formatQuotedList(names)}.`}`,
    'unknown-field',
  );
}

export function getJsonName({ declaringField, jsonName }: Field): string {
  if (!declaringField) return jsonName;
  return `[${getTypeName(declaringField).replace(/[^.]+$/, (name) => declaringField.protoName || name)}]`;
}

function claimField(keys: Map<object, string>, field: Field, key: string, path: FieldPath): void {
  const group = field.partOf ?? field;
  const previousKey = keys.get(group);
  keys.set(group, key);
  if (previousKey === undefined) return;
  const reason = field.partOf ? `both are in the oneof "${group.name}"` : 'both name one field';
  throw new FieldError(path, `cannot be combined with "${previousKey}", because ${reason}.`);
}

function normalizeField(
  field: Field,
  value: unknown,
  path: FieldPath,
  options: NormalizeOptions,
): unknown {
  if (options.isWildcard?.(value)) return value;
  const normalizeItem = (item: unknown, itemPath: FieldPath): unknown => {
    if (field.resolvedType instanceof Type)
      return normalizeMessage(field.resolvedType, item, itemPath, options);
    return options.isWildcard?.(item) ? item : normalizeScalar(field, item, itemPath);
  };
  if (field.map) {
    const entries = types.isMap(value) ? Object.fromEntries(value as Map<string, unknown>) : value;
    if (!isRecord(entries)) throw new FieldError(path, 'must be an object, because it is a map.');
    return mapValues(entries, (item, key) => {
      assertMapKey(field as unknown as MapField, key, [...path, key]);
      return normalizeItem(item, [...path, key]);
    });
  }
  if (!field.repeated) return normalizeItem(value, path);
  if (!Array.isArray(value))
    throw new FieldError(path, 'must be an array, because it is repeated.');
  return value.map((item, index) => normalizeItem(item, [...path, index]));
}

function assertMapKey({ keyType }: MapField, key: string, path: FieldPath): void {
  if (keyType === 'string' || (keyType === 'bool' ? /^(true|false)$/ : /^-?\d+$/).test(key)) return;
  throw new FieldError(path, `is not a key of the type ${keyType}.`);
}

/** The library converts only messages, so a scalar is converted inside the wrapper of its type. */
function normalizeScalar(field: Field, value: unknown, path: FieldPath): unknown {
  const { resolvedType, type } = field;
  if (resolvedType instanceof Enum) return normalizeEnum(resolvedType, value, path);
  const description = type === 'bytes' ? 'bytes, or base64 text' : `of the type ${type}`;
  return convertOrThrow(
    getWrapperType(field),
    toPlainJson(value, String),
    () => new FieldError(path, `must be ${description}, but is ${describeKind(value)}.`),
  );
}

const wrapperTypes = new WeakMap<Field, Type>();

function getWrapperType(field: Field): Type {
  return wrapperTypes.getOrInsertComputed(field, ({ type, root }) => {
    const name = type
      .replace(/^(uint|fixed)/, 'UInt')
      .replace(/^(sint|sfixed)/, 'int')
      .replace(/^./, (letter) => letter.toUpperCase());
    return root.lookupType(`.google.protobuf.${name}Value`);
  });
}

function normalizeEnum(type: Enum, value: unknown, path: FieldPath): unknown {
  const { values, valuesById } = type;
  const id = typeof value === 'string' && Object.hasOwn(values, value) ? values[value] : value;
  if (Number.isInteger(id)) return valuesById[id as number] ?? id;
  const names = Object.keys(values);
  const qualifiedName = names.find((name) => name.endsWith(`_${String(value).toUpperCase()}`));
  const suggestion = qualifiedName
    ? ` Did you mean "${qualifiedName}"?`
    : suggestNearestName(String(value), names);
  throw new FieldError(
    path,
    `is not a value of ${getTypeName(type)}.${suggestion || ` Use one of: ${formatQuotedList(names)}.`}`,
  );
}

function convertOrThrow(type: Type, json: unknown, createError: () => FieldError): unknown {
  try {
    return toJson(type, fromJson(type, json));
  } catch {
    throw createError();
  }
}

function toPlainJson(value: unknown, convertBigInt: (value: bigint) => unknown): unknown {
  if (typeof value === 'bigint') return convertBigInt(value);
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (types.isDate(value)) return value.toJSON();
  if (types.isUint8Array(value)) return Buffer.from(value).toString('base64');
  if (Array.isArray(value)) return value.map((item) => toPlainJson(item, convertBigInt));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(entries.map(([key, item]) => [key, toPlainJson(item, convertBigInt)]));
}

/** Returns `undefined` for a field with presence, whose absence differs from every value. */
function getDefaultJson(field: Field): unknown {
  const { resolvedType, type } = field;
  if (field.map) return {};
  if (field.repeated) return [];
  if (field.hasPresence || resolvedType instanceof Type) return undefined;
  if (resolvedType) return resolvedType.valuesById[0];
  if (type === 'string' || type === 'bytes') return '';
  if (type === 'bool') return false;
  return type.endsWith('64') ? '0' : 0;
}

function isOmittedValue(field: Field, json: unknown): boolean {
  if (field.repeated) return Array.isArray(json) && json.length === 0;
  if (field.map) return !types.isRegExp(json) && Object.keys(json as object).length === 0;
  return json === getDefaultJson(field);
}

function containsWildcard(value: unknown, options: NormalizeOptions): boolean {
  if (!options.isWildcard) return false;
  if (options.isWildcard(value)) return true;
  const isContainer = Array.isArray(value) || (isRecord(value) && !types.isUint8Array(value));
  return isContainer && Object.values(value).some((item) => containsWildcard(item, options));
}

function describeKind(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return 'an array';
  if (typeof value === 'object') return 'an object';
  return `a ${typeof value} that the type cannot represent`;
}

function createTypeError(type: Type, path: FieldPath): FieldError {
  const description = hasSpecialJson(type)
    ? (SPECIAL_TYPES.get(type.name) ?? `of the type ${type.fields['value']?.type}`)
    : 'an object';
  return new FieldError(path, `must be ${description}, because it is a ${getTypeName(type)}.`);
}
