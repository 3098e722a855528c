import { visit } from 'jsonc-parser';
import { rewriteValues } from '../../core/mapping/rewrite-values.js';
import { stringifyExact } from '../../formats/json/exact-json.js';
import { formatJson } from '../../features/record/json-field.js';
import { toStandardJson } from '../../formats/json/lenient-json.js';
import { MockwrightError } from '../../support/errors.js';
import { MASK, maskValue } from '../../support/mask.js';
import { findSecrets } from '../../support/secrets/find-secrets.js';
import { replaceSpans } from '../../support/secrets/secret-span.js';

const MASK_PREFIX = '[masked:';
const NUMBERED_MASK = /\[masked:(\d*)\]?/g;
/** A shorter secret would also match the words of a message. */
const MIN_MASKED_CHARACTERS = 4;

interface Secret {
  text: string;
  /** It was a JSON number, which its mask replaces with a string. */
  isNumber: boolean;
}

/**
 * A mapping as editable JSON text, with a numbered mask in place of each secret. The number, not
 * the position, identifies the secret, so an edit may reorder, copy or delete values. Only the
 * tokens with a secret are rewritten, so long numbers and key order are preserved.
 */
export class MaskedDocument {
  /** Not masked. */
  readonly originalText: string;
  readonly text: string;
  readonly #secrets: Secret[] = [];

  constructor(mapping: unknown) {
    const secretValues = new Set<string | number>();
    rewriteValues(mapping, (value, isSecret) => {
      if (isSecret) secretValues.add(value);
      return value;
    });
    this.originalText = formatJson(stringifyExact(mapping));
    this.text = replaceTokens(this.originalText, (value, source, isKey) => {
      const isSecret = !isKey && secretValues.has(value);
      if (typeof value === 'number')
        return isSecret ? JSON.stringify(this.#addSecret(source, true)) : source;
      const masked = this.#maskString(value, isSecret);
      return masked === value ? source : JSON.stringify(masked);
    });
  }

  /** Returns the valid JSON `editedText` with each secret in place of its mask. */
  restoreSecrets(editedText: string): string {
    return replaceTokens(toStandardJson(editedText, 'keep'), (value, source) => {
      if (typeof value !== 'string' || !value.includes(MASK_PREFIX)) return source;
      let isNumber = false;
      const restored = value.replace(NUMBERED_MASK, (mask, number: string) => {
        const secret = mask.endsWith(']') ? this.#secrets[Number(number) - 1] : undefined;
        if (!secret)
          throw new MockwrightError(
            `"${mask}" is not one of this mapping's masks. Restore the mask, or replace it with a value.`,
          );
        isNumber = secret.isNumber && mask === value;
        return secret.text;
      });
      return isNumber ? restored : JSON.stringify(restored);
    });
  }

  /** Throws if `restoredMapping` has a secret from `editedText` in a field that is not masked. */
  assertSecretsStayMasked(editedText: string, restoredMapping: unknown): void {
    const { text } = new MaskedDocument(restoredMapping);
    const countOccurrences = (document: string, secret: string): number =>
      document.replace(NUMBERED_MASK, MASK).split(JSON.stringify(secret).slice(1, -1)).length;
    const index = this.#secrets.findIndex(
      (secret) => countOccurrences(text, secret.text) > countOccurrences(editedText, secret.text),
    );
    if (index < 0) return;
    throw new MockwrightError(
      `${formatMask(index)} is in a field that is not recognized as a secret, so saving would display its value. Move it back, or replace it with a value.`,
    );
  }

  /** Masks this mapping's secrets in `message`, since a validation error may quote a value. */
  maskMessage(message: string): string {
    return this.#secrets
      .filter(({ text }) => text.length >= MIN_MASKED_CHARACTERS)
      .reduce(
        (text, secret) =>
          text
            .replaceAll(JSON.stringify(secret.text).slice(1, -1), MASK)
            .replaceAll(secret.text, MASK),
        message,
      );
  }

  #maskString(value: string, isSecret: boolean): string {
    // Text that resembles a mask is masked too, so that `restoreSecrets` returns it unchanged.
    if (value.includes(MASK_PREFIX)) return this.#addSecret(value, false);
    if (!isSecret) {
      return replaceSpans(value, findSecrets(value), ({ start, end }) =>
        this.#addSecret(value.slice(start, end), false),
      );
    }
    const scheme = maskValue(value).slice(0, -MASK.length);
    return value === scheme ? value : scheme + this.#addSecret(value.slice(scheme.length), false);
  }

  /** Returns the mask of the secret. */
  #addSecret(text: string, isNumber: boolean): string {
    return formatMask(this.#secrets.push({ text, isNumber }) - 1);
  }
}

function formatMask(index: number): string {
  return `${MASK_PREFIX}${index + 1}]`;
}

/** Replaces the source of each key, string and number in the JSON `text`. */
function replaceTokens(
  text: string,
  replace: (value: string | number, source: string, isKey: boolean) => string,
): string {
  let result = '';
  let copiedLength = 0;
  const createVisitor =
    (isKey: boolean) =>
    (value: unknown, offset: number, length: number): void => {
      if (typeof value !== 'string' && typeof value !== 'number') return;
      const source = text.slice(offset, offset + length);
      result += text.slice(copiedLength, offset) + replace(value, source, isKey);
      copiedLength = offset + length;
    };
  visit(text, { onObjectProperty: createVisitor(true), onLiteralValue: createVisitor(false) });
  return result + text.slice(copiedLength);
}
