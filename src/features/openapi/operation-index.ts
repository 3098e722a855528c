import type { MockRequest } from '../../core/match/mock-request.js';
import { PathTemplate } from '../../core/match/path-template.js';
import { percentDecode } from '../../formats/url-encoding.js';
import {
  CONSTANT_WEIGHT,
  createOperationSelectors,
  matchesSelector,
} from './operation-selectors.js';
import type { OperationSelector } from './operation-selectors.js';
import { joinPath, listGroupOperations, listOperationGroups } from './operation.js';
import type { Operation, OperationGroup } from './operation.js';
import type { Specification } from './specification.js';

export { describeOperation, getStatusKey } from './operation.js';
export type { Operation } from './operation.js';

interface PathTrieNode {
  literals: Map<string, PathTrieNode>;
  /** Sorted by `getSegmentRank`, and then `{id}.tar.gz` before `{id}.gz`. */
  templates: { shape: string; template: PathTemplate; child: PathTrieNode }[];
  groups: OperationGroup[];
  /** The routes below this node, until `expandNode` passes them to its children. */
  pendingRoutes: PendingRoute[];
}

interface PendingRoute {
  group: OperationGroup;
  path: string;
  /** The start of the next segment in `path`. */
  offset: number;
}

export const PATH_VARIABLE_PATTERN = /\{[^{}/]+\}/g;

/**
 * Returns 0 for a literal segment, up to 3 for a segment of only variables. A lower rank is more
 * specific.
 */
export function getSegmentRank(segment: string): number {
  if (!segment.includes('{')) return 0;
  if (segment.replace(PATH_VARIABLE_PATTERN, '') === '') return 3;
  return Math.min(segment.match(PATH_VARIABLE_PATTERN)?.length ?? 0, 2);
}

/** The operations of `specifications`, indexed by path. */
export class OperationIndex {
  readonly specifications: readonly Specification[];
  /** The base paths of all operations. */
  readonly basePaths: ReadonlySet<string>;
  readonly #groups: readonly OperationGroup[];
  #all: readonly Operation[] | undefined;
  #root: PathTrieNode | undefined;
  /** By the first of the operations that share a route. */
  readonly #selectorCache = new Map<Operation, Map<Operation, OperationSelector>>();

  constructor(specifications: readonly Specification[]) {
    this.specifications = specifications;
    this.#groups = specifications.flatMap(listOperationGroups);
    this.basePaths = new Set([...new Set(this.#groups.map(({ basePaths }) => basePaths))].flat());
  }

  /** In document order. Reads every path item of a cached document. */
  get all(): readonly Operation[] {
    return (this.#all ??= listGroupOperations(this.#groups));
  }

  get hasOperations(): boolean {
    return this.#groups.length > 0;
  }

  /**
   * `path` is the raw request path without the query. A literal segment takes precedence over a
   * templated one.
   */
  find(method: string, path: string): Operation | undefined {
    return this.findAll(method, path)[0];
  }

  /**
   * Like `find`, but returns several operations if the route is documented more than once, as in
   * two documents.
   */
  findAll(method: string, path: string): Operation[] {
    return findByMethod(this.#findNodes(path), method);
  }

  /** Like `findAll`, but if no document has exactly `path`, ignores a repeated or trailing slash. */
  findAllIgnoringSlashes(method: string, path: string): Operation[] {
    return findByMethod(this.#findNodesIgnoringSlashes(path), method);
  }

  /**
   * Like `findAllIgnoringSlashes`, but omits the operations that the parameters or the body of
   * `request` rule out among those that share the route. If that is all of them, returns all.
   */
  findForRequest(request: MockRequest): Operation[] {
    const candidates = this.findAllIgnoringSlashes(request.method, request.path);
    const selected = this.selectOperations(candidates, request, CONSTANT_WEIGHT / 2);
    return selected.length > 0 ? selected : candidates;
  }

  /**
   * Returns those of `candidates`, a result of `findAll`, whose selector matches `request` and has
   * a specificity within `tolerance` of the highest. One without a selector is always returned.
   */
  selectOperations(
    candidates: readonly Operation[],
    request: MockRequest,
    tolerance: number = 0,
  ): Operation[] {
    const [first] = candidates;
    if (!first || candidates.length === 1) return [...candidates];
    const selectors = this.#selectorCache.getOrInsertComputed(first, () =>
      createOperationSelectors(candidates),
    );
    const matching = [...selectors].filter(([operation, selector]) =>
      matchesSelector(operation, selector, request),
    );
    const minSpecificity =
      Math.max(...matching.map(([, { specificity }]) => specificity)) - tolerance;
    const selected = new Map(
      matching.filter(([, { specificity }]) => specificity >= minSpecificity),
    );
    return candidates.filter((operation) => selected.has(operation) || !selectors.has(operation));
  }

  /** Whether `path` matches a documented path without any change to its slashes. */
  hasExactPath(path: string): boolean {
    return this.#findNodes(path).some(({ groups }) => groups.length > 0);
  }

  /** Returns the operations that match `path`, for all methods. Ignores extra slashes. */
  findByPath(path: string): Operation[] {
    return [
      ...new Set(
        this.#findNodesIgnoringSlashes(path).flatMap(({ groups }) => listGroupOperations(groups)),
      ),
    ];
  }

  /**
   * Many servers ignore a repeated or trailing slash, so such a path still has its contract. The
   * exact path takes precedence.
   */
  #findNodesIgnoringSlashes(path: string): PathTrieNode[] {
    const nodes = this.#findNodes(path);
    if (nodes.some(({ groups }) => groups.length > 0)) return nodes;
    const barePath = path.replace(/\/+/g, '/').replace(/\/$/, '');
    const variants = path.endsWith('/') ? [`${barePath}/`, barePath] : [barePath, `${barePath}/`];
    return variants.flatMap((variant) => this.#findNodes(variant));
  }

  /** Returns the trie nodes that match `path`, the most specific first. */
  #findNodes(path: string): PathTrieNode[] {
    let nodes = [(this.#root ??= buildPathTrie(this.#groups))];
    for (const segment of path.split('/')) {
      const next: PathTrieNode[] = [];
      for (const node of nodes) {
        const { literals, templates } = expandNode(node);
        const literal = literals.get(percentDecode(segment));
        if (literal) next.push(literal);
        for (const { template, child } of templates) if (template.test(segment)) next.push(child);
      }
      nodes = next;
    }
    return nodes;
  }
}

/** Returns the operations for `method` of the first of `nodes` that has any. */
function findByMethod(nodes: readonly PathTrieNode[], method: string): Operation[] {
  for (const node of nodes) {
    const found = listGroupOperations(node.groups).filter(
      (operation) => operation.method === method,
    );
    if (found.length > 0) return found.length === 1 ? found : [...new Set(found)];
  }
  return [];
}

function createTrieNode(): PathTrieNode {
  return { literals: new Map(), templates: [], groups: [], pendingRoutes: [] };
}

function buildPathTrie(groups: readonly OperationGroup[]): PathTrieNode {
  const root = createTrieNode();
  for (const group of groups) {
    for (const basePath of group.basePaths) {
      const path = joinPath(basePath, group.path);
      const pathVariants = path === `${basePath}/` && basePath ? [path, basePath] : [path];
      for (const pathVariant of pathVariants)
        root.pendingRoutes.push({ group, path: pathVariant, offset: 0 });
    }
  }
  return root;
}

/** Creates the children of `node` when a request first reaches it. Returns `node`. */
function expandNode(node: PathTrieNode): PathTrieNode {
  if (node.pendingRoutes.length === 0) return node;
  const childrenBySegment = new Map<string, PathTrieNode>();
  const createChild = (segment: string): PathTrieNode => getOrCreateChild(node, segment);
  for (const route of node.pendingRoutes.splice(0)) {
    const end = route.path.indexOf('/', route.offset);
    const segment = route.path.slice(route.offset, end < 0 ? undefined : end);
    const child = childrenBySegment.getOrInsertComputed(segment, createChild);
    route.offset = end + 1;
    if (end < 0) child.groups.push(route.group);
    else child.pendingRoutes.push(route);
  }
  return node;
}

function getOrCreateChild({ literals, templates }: PathTrieNode, segment: string): PathTrieNode {
  if (getSegmentRank(segment) === 0)
    return literals.getOrInsertComputed(percentDecode(segment), createTrieNode);
  const shape = segment.replace(PATH_VARIABLE_PATTERN, '{_}');
  const existing = templates.find((entry) => entry.shape === shape);
  if (existing) return existing.child;
  const child = createTrieNode();
  templates.push({ shape, template: new PathTemplate(shape), child });
  templates.sort(
    (left, right) =>
      getSegmentRank(left.shape) - getSegmentRank(right.shape) ||
      right.shape.length - left.shape.length,
  );
  return child;
}
