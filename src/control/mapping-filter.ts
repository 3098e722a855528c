import { compileMetadataPattern } from '../core/match/metadata-pattern.js';
import type { Stub } from '../core/stubs/stub.js';
import { describeRoute } from '../formats/wiremock/describe-route.js';
import type { ValuePattern } from '../formats/wiremock/types.js';
import { maskText } from '../support/mask.js';
import type { EngineContext } from './engine-context.js';

/** Selects the mappings that satisfy every field that is set. */
export interface MappingFilter {
  /** A case-insensitive substring of the route, the name or the file name. */
  search?: string | undefined;
  /** A pattern for the mapping's `metadata`. */
  metadata?: ValuePattern | undefined;
  /** Only mappings that responded to no request in the journal. */
  unused?: { requireCompleteJournal: boolean } | undefined;
}

export function compileMappingFilter(
  { host, pinnedScenarioName }: EngineContext,
  { search, metadata, unused }: MappingFilter,
): (stub: Stub) => boolean {
  const matchesMetadata = metadata && compileMetadataPattern(metadata);
  const exchanges =
    unused &&
    host.journal.selectEntries({
      scenarioName: pinnedScenarioName,
      requireComplete: unused.requireCompleteJournal,
    });
  const usedIds = exchanges && new Set(exchanges.map(({ stub }) => stub?.id));
  return (stub) =>
    (!search || containsText(stub, search.toLowerCase())) &&
    (!matchesMetadata || matchesMetadata(stub.mapping)) &&
    !usedIds?.has(stub.id);
}

function containsText({ mapping, source }: Stub, lowerCaseText: string): boolean {
  const fileName = source.kind === 'file' ? source.file.name : undefined;
  return [maskText(describeRoute(mapping.request)), mapping.name, fileName].some((field) =>
    field?.toLowerCase().includes(lowerCaseText),
  );
}
