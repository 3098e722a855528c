import { createMultiValue } from '../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../formats/handlebars/values.js';
import { getHeaderValues, toHeaderPairs } from '../../../support/headers.js';
import type { RawHeaders } from '../../../support/headers.js';

/** Headers sorted by name, with a case-insensitive `get`. */
export class HeaderMap extends Map<string, TemplateValue> {
  #rawHeaders: RawHeaders = [];

  static fromRawHeaders(rawHeaders: RawHeaders): HeaderMap {
    const map = new HeaderMap();
    const names = new Map(toHeaderPairs(rawHeaders).map(([name]) => [name.toLowerCase(), name]));
    map.#rawHeaders = rawHeaders;
    for (const key of [...names.keys()].sort()) map.set(names.get(key) as string, map.get(key));
    return map;
  }

  override get(name: string): TemplateValue {
    const values = getHeaderValues(this.#rawHeaders, name.toLowerCase());
    return values.length > 0 ? createMultiValue(values) : undefined;
  }
}

export function isBinaryContentType(contentType: string): boolean {
  return !/text|json|xml|html|yaml|csv|x-www-form-urlencoded/i.test(contentType);
}
