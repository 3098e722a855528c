import { findSecrets } from './secrets/find-secrets.js';
import { isSecretValue } from './secrets/secret-fields.js';
import { replaceSpans } from './secrets/secret-span.js';

export const MASK = '[masked]';

const TRUNCATION_MARKER = /… \(\d+ characters\)/;
/** Matches `MASK`, also percent-encoded, and the truncation marker. */
export const MASK_OR_TRUNCATION_MARKER: RegExp = new RegExp(
  `\\[masked\\]|%5Bmasked%5D|${TRUNCATION_MARKER.source}`,
  'i',
);

export function isTruncated(text: string | undefined): boolean {
  return TRUNCATION_MARKER.test(text ?? '');
}

export function isMaskedOrTruncated(text: string): boolean {
  return MASK_OR_TRUNCATION_MARKER.test(text);
}

/**
 * Preserves an authorization scheme such as `Bearer`, because a mismatch is often in the scheme.
 */
export function maskValue(value: string): string {
  return `${/^(Bearer|Basic|Digest|Token) /i.exec(value)?.[0] ?? ''}${MASK}`;
}

/** Masks the `value` of a header, and truncates it to `maxLength`. */
export function maskHeader(name: string, value: string, maxLength: number): string {
  return isSecretValue({ kind: 'header', name }, value)
    ? maskValue(value)
    : maskAndTruncate(value, maxLength);
}

/** Masks the secrets that `findSecrets` finds in `text`. JSON remains valid. */
export function maskText(text: string): string {
  return replaceSpans(text, findSecrets(text), ({ jsonNumber }) =>
    jsonNumber === 'top-level' ? `"${MASK}"` : MASK,
  );
}

/**
 * Read past the truncation point, because a secret that spans it is recognized only if complete.
 */
const LOOKAHEAD_CHARACTERS = 4096;

/** Masks `text` and then truncates it to `length`. Only a prefix of a long `text` is scanned. */
export function maskAndTruncate(text: string, maxLength: number): string {
  if (text.length <= maxLength) return maskText(text);
  const prefix = maskText(text.slice(0, maxLength + LOOKAHEAD_CHARACTERS)).slice(0, maxLength);
  return `${prefix.replace(/[\uD800-\uDBFF]$/, '')}… (${text.length} characters)`;
}
