import type { StubMapping } from '../../formats/wiremock/types.js';
import type { MappingDestination } from '../mapping/mapping-destination.js';
import type { Stub } from '../stubs/stub.js';
import { locateStub, requireOwnStub } from './locate-stub.js';
import type { ScenarioScope } from './locate-stub.js';
import {
  planMappingCreation,
  planMappingDeletion,
  planMappingReplacement,
} from './mapping-changes.js';
import type { CompiledMapping } from './mapping-changes.js';
import { findFileLocation, rewriteMappingsInFiles } from './mapping-file-changes.js';
import { deleteOrphanedStates } from './state-machines.js';

/**
 * Creates each mapping, or replaces the one with its ID; a later one is newer. As in WireMock, only
 * a mapping with `persistent: true` goes to `persistentDestination`. Each file is written once.
 */
export function putStubs(
  scope: ScenarioScope,
  compiledMappings: readonly CompiledMapping[],
  persistentDestination: MappingDestination,
): void {
  const { scenario } = scope;
  // Checking first prevents a conflict from leaving the earlier mappings applied.
  for (const { mapping } of compiledMappings)
    if (locateStub(scope, mapping.id as string)) requireOwnStub(scope, mapping.id as string);
  const replacedStubs: Stub[] = [];
  const fileEditsById = new Map<string, StubMapping>();
  try {
    for (const compiledMapping of compiledMappings) {
      const { mapping } = compiledMapping;
      const id = mapping.id as string;
      const existing = locateStub(scope, id);
      const destination = mapping.persistent === true ? persistentDestination : 'memory';
      const isOwnStub = !existing || existing.owner === scenario;
      if (existing) replacedStubs.push(existing.stub);
      fileEditsById.delete(id);
      if (destination === 'files' && isOwnStub && findFileLocation(scenario, id))
        fileEditsById.set(id, mapping);
      else
        (existing ? planMappingReplacement : planMappingCreation)(
          scope,
          compiledMapping,
          destination,
        ).apply();
    }
    rewriteMappingsInFiles(scenario, fileEditsById.values());
  } finally {
    deleteOrphanedStates(scope, replacedStubs);
  }
}

/**
 * Deletes, in memory only, each test stub and each non-inherited stub that satisfies `predicate`.
 */
export function deleteStubs(scope: ScenarioScope, predicate: (stub: Stub) => boolean): void {
  const { engine, scenario } = scope;
  const stubs = [...engine.testStubs, ...scenario.listOwnStubs()].filter(predicate);
  for (const { id } of stubs) {
    // Two files may declare one ID, and the first deletion then hides both.
    const existing = locateStub(scope, id);
    if (existing && (existing.owner ?? scenario) === scenario)
      planMappingDeletion(scope, id, 'memory').apply();
  }
  deleteOrphanedStates(scope, stubs);
}
