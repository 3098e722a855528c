import type { FeatureHost } from '../../../control/feature-host.js';
import type { MappingDestination } from '../../../core/mapping/mapping-destination.js';
import type { ScenarioView } from '../../../core/stubs/scenario-view.js';
import { getDeclaredId } from '../../../core/stubs/stub.js';
import type { Stub } from '../../../core/stubs/stub.js';
import type { EditedMapping, GeneratedMapping, GenerateResult } from '../generate-types.js';
import { GeneratedFileChanges } from './file-changes.js';
import type { MappingTransition } from './file-changes.js';
import type { GeneratedMappingSet } from './mappings.js';
import { hasSameDigest, isEdited, isGeneratedFrom } from './provenance.js';

/**
 * The changes of one generation, not yet applied. A dry run reads `result` and calls neither
 * method.
 */
export interface GenerationPlan {
  result: GenerateResult;
  /** Writes the mapping files, if the destination is `files`. */
  save(): void;
  /** Activates the mappings in the mock. A CLI command that is about to exit can skip it. */
  activateMappings(): void;
}

/**
 * Plans to replace the mappings previously generated from the same specification in the selected
 * scenario. Other mappings are unchanged.
 */
export function planGeneration(
  host: FeatureHost,
  generated: GeneratedMappingSet,
  destination: MappingDestination,
): GenerationPlan {
  const scenario = host.scenarios.selected;
  const { transitions, preservedStubs } = diffWithPreviousRun(scenario, generated);
  const fileChanges =
    destination === 'files' && scenario.directory
      ? new GeneratedFileChanges(host, scenario.directory, generated.specification.path)
      : undefined;
  const result: GenerateResult = {
    specification: generated.specification.label,
    scenario: scenario.name,
    destination: fileChanges ? 'files' : 'memory',
    operations: generated.operationCount,
    mappings: [],
    removed: [],
    edited: preservedStubs.map((stub) => ({ ...summarizeStub(stub), outcome: 'kept' })),
    warnings: generated.warnings,
  };
  const changes = transitions.filter((transition) =>
    recordTransition(result, transition, fileChanges),
  );
  return {
    result,
    save: () => fileChanges?.save(),
    activateMappings: () =>
      fileChanges
        ? fileChanges.activateMappings(scenario, changes)
        : activateInMemory(host, scenario, changes),
  };
}

function diffWithPreviousRun(
  scenario: ScenarioView,
  { mappings, source }: GeneratedMappingSet,
): { transitions: MappingTransition[]; preservedStubs: Stub[] } {
  const previousStubs = new Map<string, Stub>();
  const userStubs = new Map<string | undefined, Stub>();
  // If a mapping and its copy have the same `id`, treat the unedited one as the original.
  for (const stub of scenario.listOwnStubs().toReversed()) {
    if (!isGeneratedFrom(stub.mapping, source)) userStubs.set(getDeclaredId(stub.mapping), stub);
    else if (!previousStubs.has(stub.id) || !isEdited(stub.mapping))
      previousStubs.set(stub.id, stub);
  }
  const transitions: MappingTransition[] = [];
  const preservedStubs: Stub[] = [];
  for (const after of mappings) {
    const before = previousStubs.get(after.id);
    const userStub = before ? undefined : userStubs.get(after.id);
    if (userStub) preservedStubs.push(userStub);
    else transitions.push({ before, after });
    previousStubs.delete(after.id);
  }
  for (const before of previousStubs.values()) transitions.push({ before, after: undefined });
  return { transitions, preservedStubs };
}

function summarizeStub({ id, mapping, source, title }: Stub): GeneratedMapping {
  return {
    id,
    name: mapping.name ?? title,
    ...(source.kind === 'file' && { file: source.file.label }),
  };
}

/** Adds `transition` to `result` and `fileChanges`. Returns false if the mapping is unchanged. */
function recordTransition(
  result: GenerateResult,
  transition: MappingTransition,
  fileChanges: GeneratedFileChanges | undefined,
): boolean {
  const { before, after } = transition;
  const wasEdited = before !== undefined && isEdited(before.mapping);
  const isSaved = !fileChanges || before?.source.kind === 'file';
  if (before && after && !wasEdited && isSaved && hasSameDigest(before.mapping, after)) {
    result.mappings.push({ ...summarizeStub(before), change: 'unchanged' });
    return false;
  }
  if (wasEdited) {
    const outcome: EditedMapping['outcome'] = after ? 'replaced' : 'removed';
    result.edited.push({
      ...summarizeStub(before),
      outcome,
      backup: fileChanges?.planBackup(before),
    });
  }
  const file = fileChanges?.add(transition);
  if (after) {
    const change = before ? 'replaced' : 'added';
    result.mappings.push({ id: after.id, name: after.name, ...(file && { file }), change });
  } else if (before) result.removed.push(summarizeStub(before));
  return true;
}

function activateInMemory(
  { stubs }: FeatureHost,
  scenario: ScenarioView,
  transitions: readonly MappingTransition[],
): void {
  const compiled = transitions.flatMap(({ after }) =>
    after
      ? stubs.compiler.compile(after, {
          kind: 'memory',
          label: `the generated mapping "${after.name}"`,
        })
      : [],
  );
  for (const { before } of transitions) if (before) stubs.deactivate(scenario, before);
  for (const stub of compiled) stubs.putInMemory(scenario, stub);
}
