import { relative } from 'node:path';

/** As `path.relative`, but with forward slashes on every platform, for storage and display. */
export function getPortableRelativePath(from: string, to: string): string {
  return relative(from, to).replaceAll('\\', '/');
}
