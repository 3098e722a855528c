import { percentDecode } from '../../formats/url-encoding.js';
import { appendToGroup } from '../../support/objects.js';
import { PATH_VARIABLE_PATTERN } from '../openapi/operation-index.js';
import { joinPath } from '../openapi/operation.js';
import type { Operation } from '../openapi/operation.js';

const TYPICAL_VALUES = ['1', 'abc', '123e4567-e89b-42d3-a456-426614174000'];

/** An operation combined with one of its base paths. */
export interface Endpoint {
  operation: Operation;
  segments: readonly string[];
  /** The full path, once for each of `TYPICAL_VALUES` substituted for its variables. */
  typicalPaths: readonly string[];
}

export function stripQuery(url: string): string {
  return url.split('?')[0] as string;
}

export function listEndpoints(operations: readonly Operation[]): Endpoint[] {
  return operations.flatMap((operation) =>
    operation.basePaths.map((basePath) => {
      const template = joinPath(basePath, operation.path);
      const typicalPaths = new Set(
        TYPICAL_VALUES.map((value) => template.replace(PATH_VARIABLE_PATTERN, value)),
      );
      return { operation, segments: template.split('/'), typicalPaths: [...typicalPaths] };
    }),
  );
}

/**
 * A lazily built trie of endpoints by path segment, so that a mapping is not tested against every
 * operation.
 */
export class EndpointTree {
  readonly #endpoints: readonly Endpoint[];
  readonly #depth: number;
  #children: Map<string, EndpointTree> | undefined;

  constructor(endpoints: readonly Endpoint[], depth: number = 0) {
    this.#endpoints = endpoints;
    this.#depth = depth;
  }

  /** Returns the endpoints whose path can start with the segments in `prefix`. */
  findByPrefix(prefix: readonly string[]): readonly Endpoint[] {
    const segment = prefix[this.#depth];
    if (segment === undefined) return this.#endpoints;
    const children = (this.#children ??= this.#createChildren());
    return [percentDecode(segment), '{}'].flatMap(
      (key) => children.get(key)?.findByPrefix(prefix) ?? [],
    );
  }

  #createChildren(): Map<string, EndpointTree> {
    const groups = new Map<string, Endpoint[]>();
    for (const endpoint of this.#endpoints) {
      const segment = endpoint.segments[this.#depth];
      if (segment !== undefined)
        appendToGroup(groups, segment.includes('{') ? '{}' : percentDecode(segment), endpoint);
    }
    return new Map(
      [...groups].map(([key, group]) => [key, new EndpointTree(group, this.#depth + 1)]),
    );
  }
}
