import type { StubMapping } from '../../../formats/wiremock/types.js';
import { createStableId } from '../../../support/ids.js';
import { toArray } from '../../../support/objects.js';
import { toNode } from '../specification.js';

/** Stored in `metadata.openapi`. Users commit it, so later releases must still read this format. */
export interface Provenance {
  /** The specification's path relative to the root directory, with forward slashes. */
  file: string;
  /** The method, and the path as written in the document. */
  operation: string;
  /** The response key, such as `200`, `4XX` or `default`. */
  response: string;
  /** The key of the response's `content`. Absent for its default media type. */
  mediaType?: string;
}

/** Returns a deterministic ID, so that a mapping is recognized even after its content is edited. */
export function deriveMappingId({ file, operation, response, mediaType }: Provenance): string {
  return createStableId(
    JSON.stringify(['openapi', file, operation, response, ...toArray(mediaType)]),
  );
}

function computeContentDigest({
  metadata,
  insertionIndex: _insertionIndex,
  ...rest
}: StubMapping): string {
  const { openapi: _provenance, ...otherMetadata } = metadata ?? {};
  return createStableId(JSON.stringify([rest, otherMetadata])).slice(-12);
}

export function withProvenance(content: StubMapping, provenance: Provenance): StubMapping {
  const mapping = { id: deriveMappingId(provenance), ...content };
  const openapi = { ...provenance, digest: computeContentDigest(mapping) };
  return { ...mapping, metadata: { ...content.metadata, openapi } };
}

export function getProvenance({ metadata }: StubMapping): Partial<Provenance & { digest: string }> {
  return toNode(metadata?.['openapi']);
}

/**
 * Returns false for a copy with a different `id` or none: it is user-defined, although it has
 * `metadata.openapi`.
 */
export function isGeneratedFrom(mapping: StubMapping, file: string): boolean {
  const provenance = getProvenance(mapping);
  return provenance.file === file && mapping.id === deriveMappingId(provenance as Provenance);
}

export function isEdited(mapping: StubMapping): boolean {
  return getProvenance(mapping).digest !== computeContentDigest(mapping);
}

/** Returns whether two mappings had the same content when they were generated. */
export function hasSameDigest(left: StubMapping, right: StubMapping): boolean {
  return getProvenance(left).digest === getProvenance(right).digest;
}
