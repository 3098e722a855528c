import { basename, extname } from 'node:path';
import type { FeatureHost } from '../../../control/feature-host.js';
import type { ScenarioView } from '../../../core/stubs/scenario-view.js';
import type { Stub } from '../../../core/stubs/stub.js';
import type { StubMapping } from '../../../formats/wiremock/types.js';
import { removeMappings, replaceMappings } from '../../../storage/mapping-edit.js';
import { MappingFile } from '../../../storage/mapping-file.js';
import { assertUnchanged, toFileStem } from '../../../storage/mapping-writer.js';
import { getRunDataDirectory } from '../../../storage/run-data-directory.js';
import { writeRunData } from '../../../storage/run-data.js';
import type { ScenarioDirectory } from '../../../storage/scenario-directory.js';
import { createStableId } from '../../../support/ids.js';
import { formatJsonFile } from '../../../support/json.js';
import type { GeneratedMappingSet } from './mappings.js';
import { writeFileBatch } from './write-file-batch.js';

type IdentifiedMapping = GeneratedMappingSet['mappings'][number];

/**
 * One mapping in the previous generation (`before`) and in this one (`after`). Either may be
 * absent.
 */
export interface MappingTransition {
  before: Stub | undefined;
  after: IdentifiedMapping | undefined;
}

/** The mapping files that one generation writes and removes. */
export class GeneratedFileChanges {
  readonly #host: FeatureHost;
  readonly #directory: ScenarioDirectory;
  /** The subdirectory of `mappings/` for new files. */
  readonly #subdirectory: string;
  readonly #usedNames: Set<string>;
  readonly #originalFiles = new Map<string, MappingFile>();
  /** The new text of each file, or `undefined` for a file to delete. */
  readonly #textsByName = new Map<string, string | undefined>();
  /**
   * Edits by array index for each file that contains a list of mappings, so that the file is
   * rewritten once.
   */
  readonly #listEdits = new Map<MappingFile, Map<number, StubMapping | undefined>>();
  readonly #backups = new Map<string, string>();

  constructor(host: FeatureHost, directory: ScenarioDirectory, specificationPath: string) {
    this.#host = host;
    this.#directory = directory;
    this.#subdirectory = toFileStem(basename(specificationPath, extname(specificationPath)));
    this.#usedNames = new Set(
      directory.listMappingFileNames().map((name) => name.normalize('NFC').toLowerCase()),
    );
  }

  /**
   * Adds a transition and returns the label of its file. An existing mapping stays in its current
   * file, even if that was moved.
   */
  add({ before, after }: MappingTransition): string | undefined {
    const text = after && formatJsonFile(after);
    if (before?.source.kind !== 'file') {
      const name = after && this.#allocateFileName(after.name, after.id);
      if (name !== undefined) this.#textsByName.set(name, text);
      return name && this.#getFileLabel(name);
    }
    const { file, index } = before.source;
    this.#originalFiles.set(file.name, file);
    if (file.isList) {
      this.#listEdits.getOrInsertComputed(file, () => new Map()).set(index, after);
    } else this.#textsByName.set(file.name, text);
    return file.label;
  }

  /** Schedules a backup of the stub's file for `save`, and returns the backup's path. */
  planBackup({ source }: Stub): string | undefined {
    if (source.kind !== 'file') return undefined;
    const { name, text } = source.file;
    const backup = `edited/${basename(name, extname(name))}-${createStableId(text).slice(0, 8)}.json`;
    this.#backups.set(backup, text);
    return `.mockwright/${backup}`;
  }

  save(): void {
    for (const [name, before] of this.#originalFiles)
      assertUnchanged(this.#directory, { name, before, after: undefined });
    const runDataDirectory = getRunDataDirectory(this.#host.workspace?.root);
    for (const [name, text] of this.#backups) writeRunData(runDataDirectory, name, text);
    writeFileBatch(
      this.#directory.mappingsPath,
      `${this.#directory.label}/mappings`,
      this.#getFinalTexts(),
    );
  }

  activateMappings(scenario: ScenarioView, transitions: readonly MappingTransition[]): void {
    const { stubs } = this.#host;
    for (const { before } of transitions) if (before) stubs.removeFromMemory(scenario, before.id);
    for (const [name, text] of this.#getFinalTexts()) {
      const file =
        text === undefined ? undefined : new MappingFile(name, this.#getFileLabel(name), text);
      stubs.loadFile(scenario, name, file);
    }
  }

  #getFinalTexts(): Map<string, string | undefined> {
    for (const [file, edits] of this.#listEdits) {
      const removed = [...edits.keys()].filter((index) => !edits.get(index));
      this.#textsByName.set(file.name, removeMappings(replaceMappings(file, edits), removed)?.text);
    }
    this.#listEdits.clear();
    return this.#textsByName;
  }

  #getFileLabel(name: string): string {
    return `${this.#directory.label}/mappings/${name}`;
  }

  /**
   * Returns an unused file name. `toFileStem` truncates to 60 characters, so the status is appended
   * after it.
   */
  #allocateFileName(title: string, id: string): string {
    const statusIndex = title.lastIndexOf(' ');
    const stem = `${this.#subdirectory}/${toFileStem(title.slice(0, statusIndex))}-${title.slice(statusIndex + 1).toLowerCase()}`;
    let name = `${stem}.json`;
    for (let suffix = id; this.#usedNames.has(name); suffix = createStableId(suffix))
      name = `${stem}-${suffix.slice(0, 8)}.json`;
    this.#usedNames.add(name);
    return name;
  }
}
