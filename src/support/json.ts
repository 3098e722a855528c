import { isRecord } from './objects.js';

export function parseJsonOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Returns `{}` unless `text` is a JSON object. */
export function parseJsonFields(text: string): Record<string, unknown> {
  const value = parseJsonOrUndefined(text);
  return isRecord(value) ? value : {};
}

/** Returns indented JSON with a trailing newline. */
export function formatJsonFile(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2)}\n`;
}

/** Returns the 1-based number of the line that contains `offset`. */
export function getLineNumber(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
