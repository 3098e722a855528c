import type { MockOptions } from '../../storage/settings/options.js';
import { isRecord, toArray } from '../../support/objects.js';
import { PAGE_PATTERN } from '../intercept/origin-pattern.js';

/**
 * Removes `page` and `page:/prefix` from the option `intercept`, and adds `extraOrigins`. Only a
 * browser's proxy knows the page's origin, so it resolves these entries for each request.
 */
export function splitPageEntries(
  options: MockOptions,
  extraOrigins: readonly string[] = [],
): { options: MockOptions; pageEntries: string[]; origins: string[] } {
  const { intercept, ...otherOptions } = options;
  const entries = toArray((isRecord(intercept) ? intercept.origin : intercept) as string[]);
  const pageEntries = entries.filter((entry) => PAGE_PATTERN.test(entry));
  const origins = [...entries.filter((entry) => !pageEntries.includes(entry)), ...extraOrigins];
  return {
    options: origins.length > 0 ? { ...otherOptions, intercept: origins } : otherOptions,
    pageEntries,
    origins,
  };
}
