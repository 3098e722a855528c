import { URL } from 'node:url';
import { percentDecode } from '../../formats/url-encoding.js';
import { toList, toNode, toOptionalString } from './specification.js';
import type { OpenapiNode, Specification } from './specification.js';

const SERVER_VARIABLE = /\{([^{}]+)\}/g;
/** Past this number of combinations, a variable matches any value instead of those of its `enum`. */
const MAX_PATHS_PER_SERVER = 100;

/**
 * Returns the path prefixes of `servers`, the default first. A prefix contains `{name}` for a
 * server variable that may take any value.
 */
export function listBasePaths(
  { basePath, version, root }: Specification,
  servers: readonly unknown[] = toList(root['servers']),
): string[] {
  const declaredPaths =
    version === '2.0'
      ? [toOptionalString(root['basePath']) ?? '']
      : servers.flatMap(listServerPaths);
  const paths = (basePath === undefined ? declaredPaths : [basePath]).map((path) =>
    `/${path}`.replace(/\/+/g, '/').replace(/\/$/, ''),
  );
  return paths.length > 0 ? [...new Set(paths)] : [''];
}

/** Returns the path of the server's URL for each combination of the values of its variables. */
function listServerPaths(server: unknown): string[] {
  const template = toOptionalString(toNode(server)['url']) ?? '';
  const variables = toNode(toNode(server)['variables']);
  const getPath = (values: Record<string, string>): string =>
    getUrlPath(
      template.replace(
        SERVER_VARIABLE,
        (match, name: string) =>
          values[name] ?? toOptionalString(toNode(variables[name])['default']) ?? match,
      ),
    );
  const defaultPath = getPath({});
  let combinations: Record<string, string>[] = [{}];
  for (const [name, variable] of Object.entries(variables)) {
    const maxCount = MAX_PATHS_PER_SERVER / combinations.length;
    const values = listAlternativeValues(name, toNode(variable), maxCount).filter(
      (value) => getPath({ [name]: value }) !== defaultPath,
    );
    combinations = combinations.flatMap((combination) => [
      combination,
      ...values.map((value) => ({ ...combination, [name]: value })),
    ]);
  }
  return combinations.map(getPath);
}

function listAlternativeValues(name: string, variable: OpenapiNode, maxCount: number): string[] {
  const choices = toList(variable['enum']).flatMap((choice) => toOptionalString(choice) ?? []);
  if (choices.length > 0 && choices.length <= maxCount) return choices;
  const defaultValue = toOptionalString(variable['default']) ?? '';
  // A default such as `/api/v2` or `https://shop.test/v2` also defines the number of segments.
  if (defaultValue.includes('//')) return [];
  return [defaultValue.replace(/[^/]+/g, () => `{${name}}`) || `{${name}}`];
}

/** Also accepts a host without a scheme, and an unexpanded variable as the origin. */
function getUrlPath(url: string): string {
  const path = url.replace(/^(?:[^/]*\/\/[^/]*|\{[^/]*|[\w-]+[.:][^/]+)/, '');
  return percentDecode(new URL(path.replace(/^[/\\]*/, './'), 'http://host/').pathname);
}
