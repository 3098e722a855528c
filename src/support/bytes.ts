import { isUtf8 } from 'node:buffer';
import { loadCrypto } from './crypto.js';

export function isText(bytes: Buffer): boolean {
  return isUtf8(bytes) && !bytes.includes(0);
}

/** Returns the digest in hexadecimal. */
export function computeSha256(content: string | Buffer): string {
  return loadCrypto().createHash('sha256').update(content).digest('hex');
}
