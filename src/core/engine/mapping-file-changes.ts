import type { StubMapping } from '../../formats/wiremock/types.js';
import { loadMappingEdit } from '../../storage/lazy-modules.js';
import type { MappingFile } from '../../storage/mapping-file.js';
import {
  assertUnchanged,
  commitFileChange,
  createFileName,
  planNewFile,
} from '../../storage/mapping-writer.js';
import type { FileChange } from '../../storage/mapping-writer.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import type { MappingSource } from '../mapping/mapping-source.js';
import { createIdDeriver } from '../stubs/load-stubs.js';
import { getDeclaredId } from '../stubs/stub.js';
import type { Stub } from '../stubs/stub.js';
import type { Scenario } from './scenario.js';

/** A validated change that has no effect until `apply()` is called. A dry run never calls it. */
export interface MappingChangePlan {
  before: Stub | undefined;
  after: StubMapping | undefined;
  /**
   * The display path of the file that is written or removed. Absent if the change stays in memory.
   */
  fileLabel: string | undefined;
  /** Updates both the file and the running mock, or neither if it throws. */
  apply(): void;
}

/**
 * Plans to overwrite the mapping with the ID of `mapping` in its file, or else to create a new
 * file.
 */
export function planWriteToFile(
  scenario: Scenario,
  before: Stub | undefined,
  mapping: StubMapping,
): MappingChangePlan {
  const location = findFileLocation(scenario, mapping.id as string);
  if (!location) {
    const { fileIndex } = scenario;
    const indexedMapping = fileIndex.withLastInsertionIndex(createFileName(mapping), mapping);
    const change = planNewFile(scenario.directory as ScenarioDirectory, fileIndex, indexedMapping);
    return planFileChange(scenario, before, indexedMapping, change);
  }
  const updatedMapping = preserveFileFields(location, mapping);
  const editedFile = loadMappingEdit().replaceMappings(
    location.file,
    new Map([[location.index, updatedMapping]]),
  );
  return planFileChange(
    scenario,
    before,
    updatedMapping,
    createFileChange(scenario, location.file, editedFile),
  );
}

type MappingFileLocation = Extract<MappingSource, { kind: 'file' }>;

/**
 * Returns the file and index that `id` was loaded from, even if it was edited or deleted in memory.
 */
export function findFileLocation(scenario: Scenario, id: string): MappingFileLocation | undefined {
  const source = scenario.loadedStubs.getById(id)?.source;
  return source?.kind === 'file' ? source : undefined;
}

function preserveFileFields(
  { file, index }: MappingFileLocation,
  mapping: StubMapping,
): StubMapping {
  const { uuid, insertionIndex } = file.values[index] as StubMapping;
  return { ...mapping, uuid: uuid && mapping.id, insertionIndex };
}

/** Overwrites each of the validated `mappings` in its existing file. Each file is written once. */
export function rewriteMappingsInFiles(scenario: Scenario, mappings: Iterable<StubMapping>): void {
  const editsByFile = new Map<MappingFile, [number, StubMapping][]>();
  for (const mapping of mappings) {
    const location = findFileLocation(scenario, mapping.id as string) as MappingFileLocation;
    editsByFile
      .getOrInsert(location.file, [])
      .push([location.index, preserveFileFields(location, mapping)]);
  }
  for (const [file, edits] of editsByFile) {
    const ids = edits.map(([, { id }]) => id as string);
    prepareFileWrite(
      scenario,
      ids,
      createFileChange(scenario, file, loadMappingEdit().replaceMappings(file, new Map(edits))),
    )();
  }
}

function createFileChange(
  scenario: Scenario,
  before: MappingFile,
  editedFile: MappingFile | undefined,
  removedIndex?: number,
): FileChange {
  const stubs = scenario.stubsByFile.get(before.name) ?? [];
  const remainingStubs = stubs.filter((_stub, index) => index !== removedIndex);
  return {
    name: before.name,
    before,
    after: editedFile && preserveDerivedIds(scenario, editedFile, remainingStubs),
  };
}

/**
 * The derived IDs of duplicate mappings depend on their occurrence index. Writes an explicit `id`
 * into each mapping of `file` whose derived ID would otherwise change.
 */
function preserveDerivedIds(
  scenario: Scenario,
  file: MappingFile,
  stubs: readonly Stub[],
): MappingFile {
  const deriveId = createIdDeriver(scenario.name, file);
  const mappingsWithExplicitIds = new Map<number, StubMapping>();
  for (const [index, { id }] of stubs.entries()) {
    const mapping = file.values[index] as StubMapping;
    if (getDeclaredId(mapping) === undefined && deriveId(index) !== id)
      mappingsWithExplicitIds.set(index, { ...mapping, id });
  }
  return mappingsWithExplicitIds.size === 0
    ? file
    : loadMappingEdit().replaceMappings(file, mappingsWithExplicitIds);
}

function planFileChange(
  scenario: Scenario,
  before: Stub | undefined,
  after: StubMapping | undefined,
  change: FileChange,
): MappingChangePlan {
  const apply = prepareFileWrite(scenario, [(before ?? after)?.id as string], change);
  return { before, after, fileLabel: (change.after ?? change.before)?.label, apply };
}

/**
 * Returns a function that writes `change`, and then replaces the in-memory stubs with `ids` by the
 * file's.
 */
function prepareFileWrite(
  scenario: Scenario,
  ids: readonly string[],
  change: FileChange,
): () => void {
  const directory = scenario.directory as ScenarioDirectory;
  assertUnchanged(directory, change);
  const activateFile = scenario.prepareFileUpdate(change.name, change.after);
  return () => {
    commitFileChange(directory, change);
    for (const id of ids) {
      const [loadedStub, memoryStub] = [
        scenario.loadedStubs.getById(id),
        scenario.memoryStubs.getById(id),
      ];
      if (loadedStub && loadedStub.source.kind !== 'file') scenario.loadedStubs.remove(loadedStub);
      if (memoryStub) scenario.memoryStubs.remove(memoryStub);
      scenario.hiddenStubIds.delete(id);
    }
    activateFile();
  };
}

export function planRemoveFromFile(
  scenario: Scenario,
  stub: Stub,
  { file, index }: MappingFileLocation,
): MappingChangePlan {
  const change = createFileChange(
    scenario,
    file,
    loadMappingEdit().removeMappings(file, [index]),
    index,
  );
  return planFileChange(scenario, stub, undefined, change);
}
