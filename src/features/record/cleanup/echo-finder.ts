import type { FieldPath } from '../../../support/validation.js';
import { getFieldName, listJsonLeaves, parseJsonDocument } from '../json-leaves.js';
import type { JsonLeaf } from '../json-leaves.js';
import type { RequestValue } from './request-values.js';

/** An occurrence of a request value in the response, which may be coincidental. */
export interface Echo {
  requestValue: RequestValue;
  /** Start index in the `value` of its `EchoLocation`. */
  offset: number;
  /** Identifies the same echo in the responses to other requests. */
  key: string;
  /** False for a possible coincidence, such as a `quantity` of 1 in the response for order 1. */
  isCertain: boolean;
}

/** A JSON value, or an entire text body or header value, that contains echoes. */
export interface EchoLocation {
  /** A label such as `$.user.id` or `header location`. */
  field: string;
  type: 'string' | 'number' | 'boolean' | 'list' | 'text';
  /** The text that contains the echoes; unescaped if it is a JSON string. */
  value: string;
  offset: number;
  length: number;
  echoes: Echo[];
}

/** Fields that wrap the requested resource, as opposed to a nested resource. */
const ENVELOPE_FIELDS = /^(data|result|item|payload|response|body|value)$/;

function getWordStem(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z\d]/g, '')
    .replace(/(ie|y|se?|e)?s?$/, '');
}

function isDistinctive({ text, type }: RequestValue): boolean {
  return type !== 'boolean' && text.length >= (/^[\d.-]+$/.test(text) ? 4 : 3);
}

/** Finds the values of one request in the body and headers of its response. */
export class EchoFinder {
  readonly #valuesByText = new Map<string, RequestValue[]>();
  readonly #listValues: readonly RequestValue[];
  readonly #lastPathValue: RequestValue | undefined;
  readonly #searchPattern: RegExp | undefined;

  constructor(requestValues: readonly RequestValue[]) {
    // A template re-serializes a list, and WireMock then escapes each `/` in it.
    this.#listValues = requestValues.filter(
      ({ type, text }) => type === 'list' && !text.includes('/'),
    );
    this.#lastPathValue = requestValues.findLast(({ requestPart }) => requestPart === 'path');
    for (const requestValue of requestValues)
      if (requestValue.type !== 'list')
        this.#valuesByText.getOrInsertComputed(requestValue.text, () => []).push(requestValue);
    const texts = [...this.#valuesByText.keys()]
      .filter((text) => text.length <= 200)
      .sort((left, right) => right.length - left.length);
    const alternatives = texts.map((text) => RegExp.escape(text)).join('|');
    this.#searchPattern = alternatives
      ? new RegExp(`(?<!\\d\\.?)(?:${alternatives})(?![A-Za-z\\d]|\\.\\d)`, 'g')
      : undefined;
  }

  findInBody(body: string, isPlainText: boolean): EchoLocation[] {
    if (!parseJsonDocument(body)) return this.findInText(body, 'body', isPlainText);
    const locations: EchoLocation[] = [];
    for (const leaf of listJsonLeaves(body)) {
      const lastLocation = locations.at(-1);
      if (lastLocation && leaf.offset < lastLocation.offset + lastLocation.length) continue;
      const location = this.#findListEcho(leaf, body) ?? this.#findInLeaf(leaf);
      if (location) locations.push(location);
    }
    return locations;
  }

  /** If `allowUnsafeValues` is false, finds only the values that pass `isEscapeFree`. */
  findInText(value: string, field: string, allowUnsafeValues: boolean): EchoLocation[] {
    const echoes = this.#findSubstringEchoes(value, field, allowUnsafeValues);
    return echoes.length > 0
      ? [{ field, type: 'text', value, offset: 0, length: value.length, echoes }]
      : [];
  }

  #findListEcho(
    { isPropertyName, value, offset, rawText, path }: JsonLeaf,
    body: string,
  ): EchoLocation | undefined {
    const start = offset + rawText.length + 1;
    const requestValue = isPropertyName
      ? this.#listValues.find(({ name, text }) => name === value && body.startsWith(text, start))
      : undefined;
    if (!requestValue) return undefined;
    const field = formatFieldPath(path);
    const echoes = [
      { requestValue, offset: 0, key: `${field} ${requestValue.label}`, isCertain: true },
    ];
    return {
      field,
      type: 'list',
      value: requestValue.text,
      offset: start,
      length: requestValue.text.length,
      echoes,
    };
  }

  #findInLeaf({
    path,
    value,
    rawText,
    offset,
    isPropertyName,
  }: JsonLeaf): EchoLocation | undefined {
    if (value === null) return undefined;
    const type = typeof value as EchoLocation['type'];
    const text = typeof value === 'string' ? value : rawText;
    const equalValues = (this.#valuesByText.get(text) ?? []).filter((requestValue) =>
      isPropertyName ? isEscapeFree(requestValue) : canRenderAs(requestValue, type),
    );
    const sameNameValue = isPropertyName
      ? undefined
      : equalValues.find((requestValue) => this.#hasMatchingName(requestValue, path));
    const requestValue = sameNameValue ?? equalValues[0];
    if (!requestValue && (type !== 'string' || isPropertyName || !this.#searchPattern))
      return undefined;
    const field = isPropertyName
      ? `a name in ${formatFieldPath(path.slice(0, -1))}`
      : formatFieldPath(path);
    const echoes = requestValue
      ? [
          {
            requestValue,
            offset: 0,
            key: `${field} ${requestValue.label}`,
            isCertain: !!sameNameValue || isDistinctive(requestValue),
          },
        ]
      : // The surrounding text becomes a Handlebars string literal, which excludes these characters.
        this.#findSubstringEchoes(text, field, !/['\\\p{Cc}{}]/u.test(text));
    return echoes.length > 0
      ? { field, type, value: text, offset, length: rawText.length, echoes }
      : undefined;
  }

  #findSubstringEchoes(text: string, field: string, allowUnsafeValues: boolean): Echo[] {
    if (!this.#searchPattern || text.search(this.#searchPattern) < 0) return [];
    return [...text.matchAll(this.#searchPattern)].flatMap(
      ({ 0: matchedText, index: offset }, matchIndex) => {
        const precedingText = text.slice(Math.max(0, offset - 40), offset);
        const candidates = (this.#valuesByText.get(matchedText) ?? []).filter(
          (requestValue) =>
            requestValue.type !== 'boolean' && (allowUnsafeValues || isEscapeFree(requestValue)),
        );
        if (/[A-Za-z]$/.test(precedingText) && !/^\d+$/.test(matchedText)) return [];
        const precedingWord = getWordStem(
          /([A-Za-z_-]+?)[ /#:=>_-]{1,2}$/.exec(precedingText)?.[1] ?? '',
        );
        const sameNameValue = candidates.find(
          (requestValue) =>
            precedingWord !== '' &&
            (precedingWord === getWordStem(requestValue.name) ||
              (precedingWord === 'id' && requestValue === this.#lastPathValue)),
        );
        const requestValue = sameNameValue ?? candidates[0];
        if (!requestValue) return [];
        const isUnambiguous =
          isDistinctive(requestValue) &&
          !/^[a-z]{1,7}$/.test(matchedText) &&
          !/[A-Za-z]$/.test(precedingText);
        const isCertain = !!sameNameValue || isUnambiguous;
        return {
          requestValue,
          offset,
          key: `${field} ${requestValue.label} ${matchIndex}`,
          isCertain,
        };
      },
    );
  }

  #hasMatchingName(requestValue: RequestValue, path: FieldPath): boolean {
    const field = getFieldName(path)
      .toLowerCase()
      .replace(/[^a-z\d]/g, '');
    const nameStem = getWordStem(requestValue.name);
    if (typeof requestValue.path?.at(-2) === 'number') {
      return (
        formatFieldPath(path).endsWith(formatFieldPath(requestValue.path).slice(1)) &&
        path.at(-2) === requestValue.path.at(-2)
      );
    }
    if (requestValue.requestPart !== 'path' && getWordStem(field) === nameStem) return true;
    if (field !== 'id') return field.endsWith('id') && getWordStem(field.slice(0, -2)) === nameStem;
    const parent = path.at(-2);
    if (
      typeof parent === 'string' &&
      [nameStem, nameStem.replace(/id$/, '')].includes(getWordStem(parent))
    )
      return true;
    return (
      requestValue === this.#lastPathValue &&
      path.slice(0, -1).every((key) => ENVELOPE_FIELDS.test(String(key)))
    );
  }
}

/**
 * Returns whether every value that the generalized pattern accepts can be output without escaping.
 */
export function isEscapeFree({ requestPart, type, format }: RequestValue): boolean {
  return requestPart === 'body' ? type === 'number' : format !== undefined;
}

function canRenderAs(
  { requestPart, type, text }: RequestValue,
  expectedType: EchoLocation['type'],
): boolean {
  if (expectedType === 'string') return type === 'string' || type === 'number';
  return requestPart === 'body'
    ? type === expectedType
    : expectedType === 'number' && /^\d+$/.test(text);
}

function formatFieldPath(path: FieldPath): string {
  return `$${path.map((key) => (typeof key === 'number' ? '[*]' : `.${key}`)).join('')}`;
}
