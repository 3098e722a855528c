import { toNode } from '../specification.js';
import type { OpenapiNode, Specification } from '../specification.js';

/**
 * The `$dynamicAnchor` targets on the path from the root of a schema to a subschema. The outermost
 * one of each name applies. Equal paths share one instance, so it can be a cache key.
 */
export class DynamicScope {
  readonly #anchors: ReadonlyMap<string, OpenapiNode>;
  readonly #children = new Map<OpenapiNode, DynamicScope>();

  constructor(anchors: ReadonlyMap<string, OpenapiNode> = new Map()) {
    this.#anchors = anchors;
  }

  /** Returns the scope inside the schema `node`. */
  enterSchema(specification: Specification, node: OpenapiNode): DynamicScope {
    if (!specification.hasDynamicReferences) return this;
    // The components of a document are written as independent schemas, even without an `$id`.
    const candidates = specification.listDynamicAnchors(node) ?? [
      node,
      ...Object.values(toNode(node['$defs'])).map(toNode),
    ];
    return candidates.reduce<DynamicScope>((scope, target) => scope.#addAnchor(target), this);
  }

  /** Returns the target of the `$dynamicRef` of `node`. */
  resolveReference(specification: Specification, node: OpenapiNode): unknown {
    const staticTarget = specification.followDynamicReference(node);
    const name = String(node['$dynamicRef']).split('#')[1];
    const isDynamic = name !== undefined && toNode(staticTarget)['$dynamicAnchor'] === name;
    return (isDynamic && this.#anchors.get(name)) || staticTarget;
  }

  #addAnchor(target: OpenapiNode): DynamicScope {
    const name = target['$dynamicAnchor'];
    if (typeof name !== 'string' || this.#anchors.has(name)) return this;
    return this.#children.getOrInsertComputed(
      target,
      () => new DynamicScope(new Map(this.#anchors).set(name, target)),
    );
  }
}
