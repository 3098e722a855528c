import { isReference, toList, toNode } from '../specification.js';
import type { OpenapiNode, Specification } from '../specification.js';

/**
 * Returns the unconverted schema `raw` and every schema that it includes through `$ref` and
 * `allOf`, the nearest first.
 */
export function listIncludedNodes(specification: Specification, raw: unknown): OpenapiNode[] {
  const node = toNode(raw);
  if (!isReference(node) && !('allOf' in node)) return [node];
  const parts = new Set([node]);
  for (const part of parts) {
    if (isReference(part)) parts.add(toNode(specification.followReference(part)));
    for (const member of toList(part['allOf'])) parts.add(toNode(member));
  }
  return [...parts];
}
