import { parseParameters, percentDecode } from '../../formats/url-encoding.js';
import { listBasePaths } from './base-paths.js';
import { isReference, toList, toNode, toOptionalString } from './specification.js';
import type { OpenapiNode, PathOutline, Specification } from './specification.js';

export interface Operation {
  readonly specification: Specification;
  /** In upper case. */
  readonly method: string;
  /** The path as written in the document, without the base path. */
  readonly path: string;
  /**
   * The path prefix of the first server, or the `basePath` option: `/v2`, for example, or empty.
   */
  readonly basePath: string;
  /** The prefixes of all its servers, `basePath` first. A `{name}` in one matches any segment. */
  readonly basePaths: readonly string[];
  /** `basePath` followed by `path`: the template that a request path must match. */
  readonly fullPath: string;
  readonly operationId: string | undefined;
  readonly summary: string | undefined;
  readonly tags: readonly string[];
  readonly deprecated: boolean;
  /** The keys of its responses, such as `200`, `4XX` and `default`, in that order. */
  readonly statuses: readonly string[];
  /** The Response Objects by the keys in `statuses`. Each may be a `$ref`. */
  readonly responses: ReadonlyMap<string, unknown>;
  readonly node: OpenapiNode;
  readonly pathItem: OpenapiNode;
}

const METHODS = new Set('get put post delete options head patch trace query'.split(' '));

const ITEMS_PER_PAGE = 64;

/** One or more operations with the same path and base paths. */
export interface OperationGroup {
  readonly path: string;
  readonly basePaths: readonly string[];
  readonly operations: readonly Operation[];
}

/**
 * Returns the operations under `paths`, in document order. Excludes webhooks and callbacks, which
 * are requests that the API sends.
 */
export function listOperationGroups(specification: Specification): OperationGroup[] {
  const { root, pathOutline } = specification;
  const basePaths = listBasePaths(specification);
  const readGroups = (path: string, item: unknown): OperationGroup[] =>
    readOperations(specification, path, item, basePaths).map((operation) => ({
      path,
      basePaths: operation.basePaths,
      operations: [operation],
    }));
  if (!pathOutline) return listPathItems(root).flatMap(([path, item]) => readGroups(path, item));
  const getItem = (index: number): unknown =>
    pathOutline.itemPages[Math.floor(index / ITEMS_PER_PAGE)]?.[index % ITEMS_PER_PAGE];
  const readItem = (path: string, index: number): Operation[] =>
    readOperations(specification, path, getItem(index), basePaths);
  const irregularIndexes = new Set(pathOutline.irregularIndexes);
  return pathOutline.paths.flatMap((path, index) =>
    irregularIndexes.has(index)
      ? readGroups(path, getItem(index))
      : new DeferredOperationGroup(path, basePaths, index, readItem),
  );
}

export function listGroupOperations(groups: readonly OperationGroup[]): Operation[] {
  return groups.flatMap(({ operations }) => operations);
}

/** Reads its path item on first use, because a test file calls few of a document's operations. */
class DeferredOperationGroup implements OperationGroup {
  readonly path: string;
  readonly basePaths: readonly string[];
  readonly #index: number;
  readonly #readItem: (path: string, index: number) => Operation[];
  #operations: Operation[] | undefined;

  constructor(
    path: string,
    basePaths: readonly string[],
    index: number,
    readItem: (path: string, index: number) => Operation[],
  ) {
    this.path = path;
    this.basePaths = basePaths;
    this.#index = index;
    this.#readItem = readItem;
  }

  get operations(): readonly Operation[] {
    return (this.#operations ??= this.#readItem(this.path, this.#index));
  }
}

/** A path item is irregular if it or an operation has a `$ref`, `servers` or other methods. */
export function outlinePaths(root: unknown): PathOutline {
  const outline: PathOutline = { paths: [], irregularIndexes: [], itemPages: [] };
  for (const [path, item] of listPathItems(toNode(root))) {
    const methods = listMethods(toNode(item));
    const isIrregular = [item, ...methods.map(([, value]) => value)]
      .map(toNode)
      .some((node) => isReference(node) || 'servers' in node || 'additionalOperations' in node);
    if (!isIrregular && methods.length === 0) continue;
    const index = outline.paths.push(path) - 1;
    if (isIrregular) outline.irregularIndexes.push(index);
    (outline.itemPages[Math.floor(index / ITEMS_PER_PAGE)] ??= []).push(item);
  }
  return outline;
}

function listPathItems(root: OpenapiNode): [path: string, item: unknown][] {
  return Object.entries(toNode(root['paths'])).filter(([path]) => !path.startsWith('x-'));
}

function listMethods(pathItem: OpenapiNode): [method: string, operation: unknown][] {
  return Object.entries(pathItem).filter(([method]) => METHODS.has(method.toLowerCase()));
}

function readOperations(
  specification: Specification,
  path: string,
  item: unknown,
  rootBasePaths: readonly string[],
): Operation[] {
  const pathItem = { ...specification.resolve(item), ...toNode(item) };
  const methods = [
    ...listMethods(pathItem),
    ...Object.entries(toNode(pathItem['additionalOperations'])),
  ];
  return methods.map(([method, value]) => {
    const node = specification.resolve(value);
    const servers = [node, pathItem].map((owner) => toList(owner['servers']));
    const localServers = servers.find((list) => list.length > 0);
    const basePaths = localServers ? listBasePaths(specification, localServers) : rootBasePaths;
    return toOperation({
      specification,
      method: method.toUpperCase(),
      path,
      node,
      pathItem,
      basePaths,
    });
  });
}

function toOperation(
  parts: Pick<Operation, 'specification' | 'method' | 'path' | 'node' | 'pathItem' | 'basePaths'>,
): Operation {
  const { node, pathItem, basePaths, path } = parts;
  const basePath = basePaths[0] ?? '';
  const responses = new Map(
    Object.entries(toNode(node['responses']))
      .filter(([key]) => /^([1-5](\d\d|xx)|default)$/i.test(key))
      .map(([key, response]) => [key.toLowerCase().replace('xx', 'XX'), response]),
  );
  return {
    ...parts,
    basePath,
    fullPath: joinPath(basePath, path),
    operationId: toOptionalString(node['operationId']),
    summary: toOptionalString(node['summary'] ?? pathItem['summary']),
    tags: toList(node['tags']).flatMap((tag) => toOptionalString(tag) ?? []),
    deprecated: node['deprecated'] === true,
    statuses: [...responses.keys()].sort(),
    responses,
  };
}

/**
 * Joins `basePath` and `path`. Strips a `#fragment` or `?query`, which some documents use to
 * distinguish operations on one path.
 */
export function joinPath(basePath: string, path: string): string {
  return `${basePath}/${path.replace(/^\/|\{[?&].*|[?#].*/g, '')}`;
}

/** Replaces the name of each variable in `path`, so that equivalent templates are equal. */
export function getPathShape(path: string): string {
  return percentDecode(path.replace(/\{[^{}/]+\}/g, '{}'));
}

/** Equal for the operations of one document that have the same method and route. */
export function getRouteKey({ specification, method, fullPath }: Operation): string {
  return `${specification.path} ${method} ${getPathShape(fullPath)}`;
}

/** Returns the parameters after the `?` or `#` of the operation's key, as in `/#Action=Read`. */
export function getPathKeyParameters({ path }: Operation): Map<string, string> {
  const text = /(?<!\{)[?#](.*)/.exec(path)?.[1] ?? '';
  const parameters = [...parseParameters(text.replaceAll('#', '&'))];
  return new Map(parameters.map(([name, [value = '']]) => [name, value]));
}

/** For example, `GET /v2/cats/{id}`. */
export function describeOperation({ method, fullPath }: Operation): string {
  return `${method} ${fullPath}`;
}

/**
 * Returns the response key that documents `status`: the exact code, else its range, else `default`.
 */
export function getStatusKey({ responses }: Operation, status: number): string | undefined {
  const keys = [String(status), `${Math.floor(status / 100)}XX`, 'default'];
  return keys.find((key) => responses.has(key));
}
