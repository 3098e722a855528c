import type { MockOptions } from '../../storage/settings/options.js';
import { listVariablePaths } from '../startup/environment.js';

// An app server outlives each worker's mock, so the option `env` gives it a fixed origin, which is
// then intercepted as any other.

/** Returns the origin for the mock `name`, or none if it does not have the option `env`. */
export function listPlaceholderOrigins(name: string, { env }: MockOptions): string[] {
  if (listVariablePaths(env).length === 0) return [];
  const label = name.toLowerCase().replace(/[^a-z\d]/g, '-');
  return [`http://${label && `${label}.`}mockwright.test`];
}

export function listServerVariables(mocks: Record<string, MockOptions>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(mocks).flatMap(([name, options]) => {
      const [origin] = listPlaceholderOrigins(name, options);
      return listVariablePaths(options.env).map(([variable, path]) => [variable, origin + path]);
    }),
  );
}
