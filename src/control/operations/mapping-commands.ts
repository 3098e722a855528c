import { deleteStubs, putStubs } from '../../core/engine/bulk-changes.js';
import { locateStub, requireOwnStub } from '../../core/engine/locate-stub.js';
import {
  compileMapping,
  planMappingCreation,
  planMappingDeletion,
  planMappingReplacement,
} from '../../core/engine/mapping-changes.js';
import type { MappingChangePlan } from '../../core/engine/mapping-file-changes.js';
import { EMPTY_OVERLAY } from '../../core/engine/scenario.js';
import { deleteOrphanedStates } from '../../core/engine/state-machines.js';
import type { MappingDestination } from '../../core/mapping/mapping-destination.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { assertFileNameAvailable, createFileName } from '../../storage/mapping-writer.js';
import { MockwrightError } from '../../support/errors.js';
import { isRecord } from '../../support/objects.js';
import type { EngineContext } from '../engine-context.js';
import { compileMappingFilter } from '../mapping-filter.js';
import type { MappingFilter } from '../mapping-filter.js';
import { toStubRecord } from '../records.js';
import type { StubRecord } from '../records.js';

export interface ChangeOptions {
  /** Writes the change to the scenario's files, if the mock persists changes. */
  persist: boolean;
  /** Validates the change and returns its result without applying it. */
  dryRun?: boolean;
  /** Rejects a new `name` if a file of that name exists, even where the mapping keeps its file. */
  requireUniqueName?: boolean;
}

export interface MappingChange {
  before: StubRecord | undefined;
  after: StubMapping | undefined;
  /** The label of the file that is written or removed. Absent if the change stays in memory. */
  file: string | undefined;
}

export interface ImportOptions {
  /** Error messages name a mapping as `${label}[index]`. */
  label: string;
  /** Skips a mapping whose ID exists, instead of replacing that mapping. */
  ignoreDuplicates?: boolean;
  /** Deletes, in memory, each mapping that is not imported. */
  deleteOthers?: boolean;
}

export function createMapping(
  context: EngineContext,
  mapping: unknown,
  options: ChangeOptions,
): MappingChange {
  const compiledMapping = compileMapping(context.engine, mapping);
  const plan = planMappingCreation(
    context,
    compiledMapping,
    selectDestination(context, options.persist),
  );
  return executePlan(context, plan, options);
}

/** Replaces a mapping, and preserves its ID and its precedence. */
export function updateMapping(
  context: EngineContext,
  id: string,
  mapping: unknown,
  options: ChangeOptions,
): MappingChange {
  const { stub } = requireOwnStub(context, id);
  // The existing ID overrides whatever `mapping` declares, valid or not.
  const value = isRecord(mapping) ? { ...mapping, id: stub.id, uuid: stub.id } : mapping;
  const compiledMapping = compileMapping(context.engine, value);
  const plan = planMappingReplacement(
    context,
    compiledMapping,
    selectDestination(context, options.persist),
  );
  return executePlan(context, plan, options);
}

export function deleteMapping(
  context: EngineContext,
  id: string,
  options: ChangeOptions,
): MappingChange {
  const plan = planMappingDeletion(context, id, selectDestination(context, options.persist));
  return executePlan(context, plan, options);
}

/** Deletes in memory only, and skips inherited mappings, which other scenarios serve too. */
export function deleteMappings(context: EngineContext, filter: MappingFilter = {}): void {
  deleteStubs(context, compileMappingFilter(context, filter));
}

/**
 * Validates all of `mappings` before it adds any. A mapping with a lower index takes precedence.
 */
export function importMappings(
  context: EngineContext,
  mappings: readonly unknown[],
  { label, ignoreDuplicates, deleteOthers }: ImportOptions,
): void {
  const importedIds = new Set<string>();
  const acceptedMappings = mappings
    .map((value, index) => compileMapping(context.engine, value, `${label}[${index}]`))
    .reverse()
    .filter(({ mapping }) => {
      const id = mapping.id as string;
      const isDuplicate = importedIds.has(id) || locateStub(context, id) !== undefined;
      importedIds.add(id);
      return !isDuplicate || !ignoreDuplicates;
    });
  putStubs(context, acceptedMappings, context.host.destination);
  if (deleteOthers) deleteStubs(context, ({ id }) => !importedIds.has(id));
}

/** Writes the scenario's in-memory mappings to files, oldest first to preserve their precedence. */
export function saveMappings(context: EngineContext): void {
  const { host, engine, scenario } = context;
  if (host.destination !== 'files') {
    throw new MockwrightError(
      'This mock writes no files. Start it with a root and persist: true, or serve without --no-persist.',
      'unsupported',
    );
  }
  const compiledMappings = [...scenario.memoryStubs]
    .sort((left, right) => left.order - right.order)
    .map(({ id, mapping }) => compileMapping(engine, { ...mapping, id, persistent: true }));
  putStubs(context, compiledMappings, 'files');
}

/**
 * Discards the in-memory mappings and reloads the files. Returns one error for each file that
 * cannot be loaded, whose previous mappings stay active. Body files that were written in memory
 * remain.
 */
export function reloadMappings({ engine, scenario, pinnedScenarioName }: EngineContext): string[] {
  if (pinnedScenarioName === undefined) {
    engine.testStubs.restoreSnapshot([]);
    engine.events.emit('testStubsCleared');
  }
  scenario.restoreOverlay({ ...EMPTY_OVERLAY, memoryBodyFiles: scenario.memoryBodyFiles });
  return scenario.inheritanceChain.flatMap((layer) => engine.scenarios.reloadFiles(layer).errors);
}

function selectDestination({ host }: EngineContext, persist: boolean): MappingDestination {
  return persist ? host.destination : 'memory';
}

function executePlan(
  context: EngineContext,
  plan: MappingChangePlan,
  { dryRun, requireUniqueName }: ChangeOptions,
): MappingChange {
  const { scenario } = context;
  const { before, after, fileLabel } = plan;
  if (
    requireUniqueName &&
    scenario.directory &&
    fileLabel &&
    after?.name &&
    after.name !== before?.mapping.name
  ) {
    const currentFileName = before?.source.kind === 'file' ? before.source.file.name : undefined;
    assertFileNameAvailable(
      scenario.directory,
      scenario.fileIndex,
      createFileName(after),
      currentFileName,
    );
  }
  const change = { before: before && toStubRecord(before, scenario), after, file: fileLabel };
  if (dryRun) return change;
  plan.apply();
  if (before) deleteOrphanedStates(context, [before]);
  return change;
}
