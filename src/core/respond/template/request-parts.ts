import { printValue, TemplateObject } from '../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../formats/handlebars/values.js';
import { getContentType } from '../../../support/headers.js';
import type { MockRequest } from '../../match/mock-request.js';
import { getMultipartParts } from '../../match/multipart-parts.js';
import type { MultipartPart } from '../../match/multipart-parts.js';
import { HeaderMap, isBinaryContentType } from './header-map.js';

class PartModel extends TemplateObject {
  readonly #name: string;
  readonly #part: MultipartPart;

  constructor(name: string, part: MultipartPart) {
    super();
    this.#name = name;
    this.#part = part;
  }

  override getProperty(name: string): TemplateValue {
    const { body, rawHeaders } = this.#part;
    if (name === 'name') return this.#name;
    if (name === 'body') return body.text;
    if (name === 'bodyAsBase64') return body.bytes.toString('base64');
    if (name === 'binary') return isBinaryContentType(getContentType(rawHeaders));
    if (name !== 'headers') return undefined;
    return HeaderMap.fromRawHeaders(
      rawHeaders.map((text, index) => (index % 2 === 0 ? text.toLowerCase() : text)),
    );
  }

  override toString(): string {
    const headers = printValue(this.getProperty('headers'));
    return `[name='${this.#name}', headers=${headers}, body=${this.#part.body.text}]`;
  }
}

/** Returns the multipart parts by name. Unnamed parts are called `part-0`, `part-1` and so on. */
export function createPartModels(request: MockRequest): TemplateValue {
  const parts = new Map<string, TemplateValue>();
  let unnamedCount = 0;
  for (const part of getMultipartParts(request) ?? []) {
    const name = part.name ?? `part-${unnamedCount++}`;
    if (!parts.has(name)) parts.set(name, new PartModel(name, part));
  }
  return parts;
}
