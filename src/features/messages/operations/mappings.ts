import type { OperationContext } from '../../../control/operation-context.js';
import { compileMetadataPattern } from '../../../core/match/metadata-pattern.js';
import type { ValuePattern } from '../../../formats/wiremock/types.js';
import { copyMapping } from '../../../storage/mapping-file.js';
import { MockwrightError } from '../../../support/errors.js';
import { createRandomId } from '../../../support/ids.js';
import { isRecord } from '../../../support/objects.js';
import { compileMessageMapping } from '../compile-mapping.js';
import { planFileCreation, planFileRemoval } from '../mapping-file-changes.js';
import type { FilePlan } from '../mapping-file-changes.js';
import { getMessageState } from '../message-state.js';
import type { MappingStub } from '../message-stub.js';
import { toMappingRecord } from '../records.js';
import type { MessageMappingRecord } from '../records.js';

export interface MessageChangeOptions {
  /** Changes the files if the mock's settings allow that. */
  persist?: boolean;
  dryRun?: boolean;
}

export interface MessageMappingChange extends MessageMappingRecord {
  /** The display path of the changed file. Absent for a change in memory. */
  file: string | undefined;
}

const MEMORY_LABEL = 'The message mapping';

function compileInput(input: unknown): MappingStub {
  const source = { kind: 'memory', label: MEMORY_LABEL } as const;
  return compileMessageMapping(copyMapping(input, MEMORY_LABEL), source, createRandomId);
}

function createMetadataFilter(pattern: ValuePattern | undefined): (stub: MappingStub) => boolean {
  const matchesMetadata = pattern && compileMetadataPattern(pattern);
  return ({ mapping }) => !matchesMetadata || matchesMetadata(mapping);
}

/** The message mappings that the scenario serves, in order of precedence. */
export function listMessageMappings(
  { host, scenario }: OperationContext,
  metadata?: ValuePattern,
): MessageMappingRecord[] {
  const matchesFilter = createMetadataFilter(metadata);
  return scenario.inheritanceChain.flatMap((layer) =>
    getMessageState(host)
      .stubs.listOwnMappings(layer)
      .filter(matchesFilter)
      .map((stub) => toMappingRecord(stub, layer === scenario ? undefined : layer.name)),
  );
}

export function getMessageMapping(context: OperationContext, id: string): MessageMappingRecord {
  const record = listMessageMappings(context).find(
    (candidate) => candidate.id === id.toLowerCase(),
  );
  if (record) return record;
  throw new MockwrightError(`There is no message mapping with the id "${id}".`, 'not-found');
}

function requireOwnStub(context: OperationContext, id: string): MappingStub {
  const { host, scenario } = context;
  const stubs = getMessageState(host).stubs.listOwnMappings(scenario);
  const stub = stubs.find((candidate) => candidate.id === id.toLowerCase());
  if (stub) return stub;
  throw new MockwrightError(
    `The message mapping "${id}" is inherited from the scenario "${getMessageMapping(context, id).inheritedFrom}". Select that scenario to change it.`,
    'conflict',
  );
}

function commitChange(
  { host, scenario }: OperationContext,
  stub: MappingStub,
  {
    filePlan,
    isDeletion,
    dryRun,
  }: { filePlan: FilePlan | undefined; isDeletion: boolean; dryRun: boolean | undefined },
): MessageMappingChange {
  const { stubs } = getMessageState(host);
  if (!dryRun && filePlan) {
    filePlan.commit();
    stubs.loadFiles(scenario);
  } else if (!dryRun) stubs.changeMappings(scenario, [[stub.id, isDeletion ? undefined : stub]]);
  return { ...toMappingRecord(stub), file: filePlan?.label };
}

export function createMessageMapping(
  context: OperationContext,
  input: unknown,
  { persist, dryRun }: MessageChangeOptions = {},
): MessageMappingChange {
  const { host, scenario } = context;
  const stub = compileInput(input);
  if (
    stub.mapping.id !== undefined &&
    listMessageMappings(context).some(({ id }) => id === stub.id)
  ) {
    throw new MockwrightError(
      `A message mapping with the id "${stub.id}" already exists. Use another id, or change that mapping.`,
      'conflict',
    );
  }
  const directory = persist && host.destination === 'files' ? scenario.directory : undefined;
  const filePlan = directory && planFileCreation(directory, stub);
  return commitChange(context, stub, { filePlan, isDeletion: false, dryRun });
}

/** Replaces the mapping `id` in memory. */
export function updateMessageMapping(
  context: OperationContext,
  id: string,
  input: unknown,
): MessageMappingChange {
  const previous = requireOwnStub(context, id);
  const stub = compileInput(isRecord(input) ? { ...input, id: previous.id } : input);
  return commitChange(context, stub, { filePlan: undefined, isDeletion: false, dryRun: false });
}

export function deleteMessageMapping(
  context: OperationContext,
  id: string,
  { persist, dryRun }: MessageChangeOptions = {},
): MessageMappingChange {
  const { host, scenario } = context;
  const stub = requireOwnStub(context, id);
  const directory = persist && host.destination === 'files' ? scenario.directory : undefined;
  const filePlan = directory && planFileRemoval(directory, stub);
  return commitChange(context, stub, { filePlan, isDeletion: true, dryRun });
}

/** Deletes in memory the scenario's own mappings whose metadata matches, or all of them. */
export function deleteMessageMappings(
  { host, scenario }: OperationContext,
  metadata?: ValuePattern,
): void {
  const { stubs } = getMessageState(host);
  const deletedStubs = stubs.listOwnMappings(scenario).filter(createMetadataFilter(metadata));
  stubs.changeMappings(
    scenario,
    deletedStubs.map(({ id }) => [id, undefined]),
  );
}

/** Drops the in-memory changes, and unless the scenario is pinned also the test's stubs. */
export function resetMessageMappings({
  host,
  scenario,
  pinnedScenarioName,
}: OperationContext): void {
  getMessageState(host).stubs.clearMemory(scenario, pinnedScenarioName === undefined);
}
