import { parseRoute } from '../../core/mapping/parse-route.js';
import { PathTemplate } from '../../core/match/path-template.js';
import { PATH_VARIABLE_PATTERN } from '../openapi/operation-index.js';

export type RoutePredicate = (method: string, path: string) => boolean;

/**
 * Replaces each variable with `{}`. A variable then matches a variable of any name and nothing
 * else, so ignoring `/pets/{id}` does not ignore `/pets/mine`.
 */
export function stripVariableNames(path: string): string {
  return path.replace(PATH_VARIABLE_PATTERN, '{}');
}

export function compileRoutePredicate(routes: readonly string[]): RoutePredicate {
  const rules = routes
    .map(parseRoute)
    .map(({ method, path }) => ({ method, template: new PathTemplate(stripVariableNames(path)) }));
  return (method, path) =>
    rules.some(
      (rule) =>
        (rule.method === 'ANY' || rule.method === method) &&
        rule.template.test(stripVariableNames(path)),
    );
}
