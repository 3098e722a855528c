import { describeMethod } from './method.js';
import type { RequestPattern } from './types.js';

/** In WireMock's order of precedence. */
export const URL_FIELDS = [
  'url',
  'urlPattern',
  'urlPath',
  'urlPathPattern',
  'urlPathTemplate',
] as const;

export type UrlField = (typeof URL_FIELDS)[number];

export function getUrlCondition(
  pattern: RequestPattern,
): { field: UrlField; value: string } | undefined {
  for (const field of URL_FIELDS) {
    const value = pattern[field];
    if (value !== undefined) return { field, value };
  }
  return undefined;
}

/** Returns the method and the URL, such as `GET /orders/{id}`. */
export function describeRoute(pattern: RequestPattern): string {
  return `${describeMethod(pattern.method)} ${getUrlCondition(pattern)?.value ?? '(any URL)'}`;
}
