import { isJsonObject } from '../json/json-numbers.js';
import { isJsonNumber } from './document.js';

/** Compact JSON, with numbers as Java prints them. */
export function toJsonText(value: unknown): string {
  if (isJsonNumber(value)) return value.toString();
  if (Array.isArray(value)) return `[${value.map(toJsonText).join(',')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value ?? null);
  const fields = Object.entries(value).map(
    ([name, inner]) => `${JSON.stringify(name)}:${toJsonText(inner)}`,
  );
  return `{${fields.join(',')}}`;
}

/** JSON in the layout of WireMock's writer: a line for each field, and arrays on one line. */
export function toPrettyJsonText(value: unknown, indentation: string = ''): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => toPrettyJsonText(item, indentation));
    return items.length === 0 ? '[ ]' : `[ ${items.join(', ')} ]`;
  }
  if (!isJsonObject(value)) return toJsonText(value);
  const childIndentation = `${indentation}  `;
  const fields = Object.entries(value).map(
    ([name, field]) =>
      `${childIndentation}${JSON.stringify(name)} : ${toPrettyJsonText(field, childIndentation)}`,
  );
  return fields.length === 0 ? '{ }' : `{\n${fields.join(',\n')}\n${indentation}}`;
}

/** Returns Java's `toString` of a value that Jayway parsed: `{a=1, b=["x"]}`. */
export function toJavaText(value: unknown): string {
  if (typeof value === 'string') return value;
  if (Array.isArray(value)) return toJsonText(value).replaceAll('/', '\\/');
  if (!isJsonObject(value)) return toJsonText(value);
  const fields = Object.entries(value).map(([name, inner]) => `${name}=${toJavaText(inner)}`);
  return `{${fields.join(', ')}}`;
}
