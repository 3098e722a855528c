import { isUtf8 } from 'node:buffer';
import { getProperties } from 'properties-file';
import { existsSync } from '../support/file-system.js';
import { decodeText, readBytes } from './files.js';

/**
 * Reads a Java properties file. Like Java's `PropertyResourceBundle`, it reads UTF-8, or else
 * ISO-8859-1. Returns `{}` if `path` does not exist.
 */
export function readProperties(path: string, label: string): Record<string, string> {
  if (!existsSync(path)) return {};
  const bytes = readBytes(path, label);
  // A zero byte indicates UTF-16, which `decodeText` rejects.
  const text =
    isUtf8(bytes) || bytes.includes(0) ? decodeText(bytes, label) : bytes.toString('latin1');
  const properties = Object.entries(getProperties(text));
  return Object.fromEntries(properties.map(([name, value]) => [name, value.trim()]));
}
