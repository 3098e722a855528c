import { stripVTControlCharacters } from 'node:util';
import { percentDecode } from '../../formats/url-encoding.js';
import { MASK, maskText } from '../../support/mask.js';
import { appendToGroup } from '../../support/objects.js';
import type { Capture } from '../record/capture.js';
import { KnownSecrets } from '../record/known-secrets.js';
import { Redactor } from '../record/redactor.js';
import { REDACTED } from '../record/rewrite-capture.js';

/** A shorter value would also match unrelated text. */
const MIN_SECRET_CHARACTERS = 6;
const WORD_OR_NUMBER = /\b(?:[A-Za-z]{6,15}|\d{6,11})\b/g;
const PLACEHOLDER_WORD = /^(password|secret|string|undefined|REDACTED)$/i;
/** Matches a token before `…`. Test runners truncate the values in a failed assertion. */
const TRUNCATED_TOKEN = /(?<![\w.~+/=%-])[\w.~+/=%-]{6,200}(?=…)/g;

/**
 * Also replaces secrets that are a plain word or a short number. `KnownSecrets` skips those outside
 * a credential field so as not to corrupt recorded data, but a saved failure has no such data to
 * preserve.
 */
class StrictKnownSecrets extends KnownSecrets {
  readonly #values = new Set<string>();
  readonly #valuesByPrefix = new Map<string, string[]>();

  override add(value: string): void {
    super.add(value);
    for (const variant of [value, percentDecode(value)]) {
      if (
        variant.length < MIN_SECRET_CHARACTERS ||
        PLACEHOLDER_WORD.test(variant) ||
        this.#values.has(variant)
      )
        continue;
      this.#values.add(variant);
      appendToGroup(this.#valuesByPrefix, variant.slice(0, MIN_SECRET_CHARACTERS), variant);
    }
  }

  override replaceOccurrences(text: string, replace: (secret: string) => string): string {
    return super
      .replaceOccurrences(text, replace)
      .replace(WORD_OR_NUMBER, (word) => (this.#values.has(word) ? replace(word) : word));
  }

  /** Masks the end of `text` if it is a prefix of a known secret. */
  maskTrailingSecretPrefix(text: string): string {
    for (let index = 0; index + MIN_SECRET_CHARACTERS <= text.length; index++) {
      const suffix = text.slice(index);
      if (
        this.#valuesByPrefix
          .get(suffix.slice(0, MIN_SECRET_CHARACTERS))
          ?.some((secret) => secret.startsWith(suffix))
      )
        return text.slice(0, index) + MASK;
    }
    return text;
  }
}

/**
 * Collects the credentials in `captures`, and masks them wherever they occur, even outside a
 * credential field.
 */
export class SecretMasker {
  readonly #knownSecrets = new StrictKnownSecrets();
  readonly #redactor = new Redactor({}, this.#knownSecrets);

  /** `extraSecrets` are credentials that do not occur in `captures`. */
  constructor(captures: readonly Capture[], extraSecrets: readonly string[] = []) {
    for (const capture of [...captures, createCaptureWithSecrets(extraSecrets)])
      this.addCapture(capture);
  }

  addCapture(capture: Capture): void {
    this.#redactor.collectSecrets(capture);
  }

  /**
   * The result contains `REDACTED`, which `toMasks` converts to the `MASK` that tools recognize.
   */
  redact(capture: Capture): Capture {
    return this.#redactor.redactKnownSecrets(this.#redactor.redactDetectedSecrets(capture));
  }

  /**
   * Masks arbitrary `text`, such as an error message. Strips ANSI color codes first, because one
   * can split a token.
   */
  mask(text: string): string {
    const redacted = this.#redactor.redactText(stripVTControlCharacters(text));
    return maskText(toMasks(redacted)).replace(TRUNCATED_TOKEN, (token) =>
      this.#knownSecrets.maskTrailingSecretPrefix(token),
    );
  }
}

export function toMasks(text: string): string {
  return text.replaceAll(REDACTED, MASK);
}

/**
 * Replaces `MASK`, which is not valid in a URL or a cookie, with `REDACTED` for use in a request.
 */
export function toPlaceholders(text: string): string {
  return text.replaceAll(MASK, REDACTED);
}

/**
 * `Redactor` learns only from captures, so each secret is passed as an `authorization` and a
 * `cookie` header, whose values it splits into their parts.
 */
function createCaptureWithSecrets(secrets: readonly string[]): Capture {
  const headers = secrets.flatMap((secret) => ['authorization', secret, 'cookie', secret]);
  const body = Buffer.alloc(0);
  return {
    request: { method: 'GET', url: '/', headers, body },
    response: { status: 200, headers: [], body },
    baseUrl: '',
  };
}
