import { mayChangeWhenParsed, stringifyExact } from '../../formats/json/exact-json.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { formatJson } from './json-field.js';

/** Returns the JSON text of a mapping file: one mapping, or `{ mappings }` for several. */
export function serializeMappingFile(mappings: readonly StubMapping[]): string {
  const text = stringifyExact(mappings.length === 1 ? mappings[0] : { mappings }, 2);
  return `${mayChangeWhenParsed(text) ? formatJson(text) : text}\n`;
}
