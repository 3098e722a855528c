import unixCrypt from 'unix-crypt-td-js';
import { isSameSecret } from '../../support/credentials.js';
import { loadCrypto } from '../../support/crypto.js';

/** Compares `password` with a Jetty `credential`: plain text, `OBF:`, `MD5:` or `CRYPT:`. */
export function isCorrectPassword(password: string, credential: string): boolean {
  const [, scheme, storedValue = credential] = /^(OBF|MD5|CRYPT):(.*)$/s.exec(credential) ?? [];
  if (storedValue === '') return false;
  if (scheme === 'MD5') return isSameSecret(hashMd5(password), storedValue.toLowerCase());
  if (scheme === 'CRYPT') return isSameSecret(hashUnixCrypt(password, storedValue), storedValue);
  return isSameSecret(password, scheme === 'OBF' ? deobfuscatePassword(storedValue) : storedValue);
}

/** Jetty hashes the Latin-1 bytes, and replaces each character above U+00FF with `?`. */
function hashMd5(password: string): string {
  return loadCrypto()
    .createHash('md5')
    .update(password.replace(/[\u0100-\u{10ffff}]/gu, '?'), 'latin1')
    .digest('hex');
}

/** DES crypt uses the first 8 characters of `password`. The salt is the first 2 of `storedValue`. */
function hashUnixCrypt(password: string, storedValue: string): string {
  return unixCrypt(password.slice(0, 8), storedValue.slice(0, 2));
}

/**
 * Decodes `OBF:`. Each group of 4 base-36 digits combines the byte at index `i` with the byte at
 * `length - 1 - i`. The prefix `U` marks a pair that contains a non-ASCII byte.
 */
function deobfuscatePassword(storedValue: string): Buffer {
  const bytes = [...storedValue.matchAll(/(U?)(.{4})/g)].map(([, isNonAscii, digits]) => {
    const pair = Number.parseInt(digits as string, 36);
    return isNonAscii ? pair >> 8 : ((pair >> 8) + (pair & 0xff) - 254) / 2;
  });
  return Buffer.from(bytes);
}
