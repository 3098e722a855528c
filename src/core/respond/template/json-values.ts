import {
  createInteger,
  Decimal,
  MultiValue,
  printValue,
  TemplateObject,
} from '../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../formats/handlebars/values.js';
import { ExactNumber } from '../../../formats/json/exact-number.js';
import { isJsonNumber } from '../../../formats/jsonpath/document.js';
import { toJsonText, toPrettyJsonText } from '../../../formats/jsonpath/print.js';

/**
 * An array in a `jsonPath` result. It renders as JSON, with the additional escapes of Jayway's
 * serializer.
 */
export class JsonPathList extends Array<TemplateValue> {
  override toString(): string {
    return toJsonText(toPlainValue(this)).replace(/[/\x7f-\x9f\u2000-\u20ff]/g, (character) => {
      const code = character.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
      return character === '/' ? '\\/' : `\\u${code}`;
    });
  }
}

/** A nested object in a `jsonPath` result. It renders as `{a=1}`, but its arrays render as JSON. */
export class JsonPathMap extends Map<string, TemplateValue> {}

/** The top-level object of a `jsonPath` result. It renders as indented JSON. */
export class JsonPathRootMap extends JsonPathMap {
  override toString(): string {
    return toPrettyJson(this);
  }
}

/** Omits null fields, as WireMock's serializer does. */
export function toPrettyJson(value: TemplateValue): string {
  return toPrettyJsonText(toPlainValue(value, 'omit'));
}

/** Converts parsed JSON to a template value. `listFormat` determines how its arrays render. */
export function toTemplateValue(
  plainValue: unknown,
  listFormat: 'java' | 'json' = 'java',
): TemplateValue {
  if (typeof plainValue === 'string' || typeof plainValue === 'boolean') return plainValue;
  if (Number.isSafeInteger(plainValue)) return plainValue as number;
  if (isJsonNumber(plainValue)) {
    const text = plainValue.toString();
    return /^-?\d+$/.test(text) ? createInteger(text) : new Decimal(text);
  }
  if (typeof plainValue !== 'object' || plainValue === null) return undefined;
  if (!Array.isArray(plainValue)) {
    return addMapEntries(
      listFormat === 'json' ? new JsonPathMap() : new Map(),
      plainValue,
      listFormat,
    );
  }
  const list: TemplateValue[] = listFormat === 'json' ? new JsonPathList() : [];
  for (const item of plainValue) list.push(toTemplateValue(item, listFormat));
  return list;
}

export function addMapEntries(
  map: Map<string, TemplateValue>,
  fields: object,
  listFormat: 'java' | 'json',
): TemplateValue {
  for (const key of Object.keys(fields))
    map.set(key, toTemplateValue(Reflect.get(fields, key), listFormat));
  return map;
}

export function toPlainValue(
  value: TemplateValue,
  nullHandling: 'include' | 'omit' = 'include',
): unknown {
  if (typeof value !== 'object') return value ?? null;
  if (value instanceof Decimal) return new ExactNumber(value.text);
  if (value instanceof TemplateObject) return printValue(value);
  if (value instanceof MultiValue && value.length === 1)
    return toPlainValue(value[0], nullHandling);
  if (Array.isArray(value)) return Array.from(value, (item) => toPlainValue(item, nullHandling));
  const fields = [...value].filter(
    ([, field]) => nullHandling === 'include' || field !== undefined,
  );
  return createOrderedObject(
    fields.map(([key, field]) => [key, toPlainValue(field, nullHandling)]),
  );
}

/**
 * Creates an object whose keys enumerate in the order of `entries`; a plain object lists integer
 * keys first.
 */
export function createOrderedObject(entries: readonly (readonly [string, unknown])[]): object {
  const object = Object.fromEntries(entries);
  if (!entries.some(([key]) => /^\d+$/.test(key))) return object;
  const keys = [...new Set(entries.map(([key]) => key))];
  return new Proxy(object, { ownKeys: () => keys.filter((key) => Object.hasOwn(object, key)) });
}
