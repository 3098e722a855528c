import { loadCrypto } from './crypto.js';

/** Recording cleanup writes this pattern into mappings, so it must be equivalent in Java. */
export const UUID_PATTERN = '[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}';
const ANCHORED_UUID = new RegExp(`^${UUID_PATTERN}$`);

export function isUuid(text: string): boolean {
  return ANCHORED_UUID.test(text);
}

export function createRandomId(): string {
  return loadCrypto().randomUUID();
}

/** Returns a UUID that depends only on `text`. */
export function createStableId(text: string): string {
  const hex = loadCrypto().createHash('sha1').update(text).digest('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-5$3-8$4-$5');
}
