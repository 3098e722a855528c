import { loadCrypto } from './crypto.js';
import { getHeaderValues } from './headers.js';
import type { RawHeaders } from './headers.js';

/**
 * Returns the `Authorization` credential for `scheme`. Basic and Bearer may arrive together, as two
 * headers or as one comma-separated value.
 */
export function getCredential(headers: RawHeaders, scheme: 'basic' | 'bearer'): string | undefined {
  const credentials = getHeaderValues(headers, 'authorization').flatMap((value) =>
    value.split(/,[ \t]{0,8}(?=(?:basic|bearer) )/i),
  );
  const credential = credentials.find((candidate) =>
    candidate.toLowerCase().startsWith(`${scheme} `),
  );
  return credential?.slice(scheme.length).trim();
}

/**
 * Compares digests in constant time, so that timing reveals neither the content nor the length of
 * `expected`.
 */
export function isSameSecret(actual: string | Buffer, expected: string | Buffer): boolean {
  const { createHash, timingSafeEqual } = loadCrypto();
  const computeDigest = (secret: string | Buffer): Buffer =>
    createHash('sha256').update(secret).digest();
  return timingSafeEqual(computeDigest(actual), computeDigest(expected));
}
