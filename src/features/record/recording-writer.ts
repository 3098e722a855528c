import { stringifyExact } from '../../formats/json/exact-json.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { MappingFile } from '../../storage/mapping-file.js';
import { resolvePathInside } from '../../storage/path-confinement.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { writeAtomically } from '../../storage/write.js';
import { computeSha256 } from '../../support/bytes.js';
import { catchMockwrightError } from '../../support/errors.js';
import { existsSync, rmSync } from '../../support/file-system.js';
import { createStableId } from '../../support/ids.js';
import { serializeMappingFile } from './serialize-mapping-file.js';
import type { RecordedRequest } from './to-recorded-requests.js';

export interface RecordedFile {
  /** File name relative to `mappings/`. */
  name: string;
  /** `edited` means that the file was modified after it was recorded, so it is not overwritten. */
  outcome: 'new' | 'unchanged' | 'replaced' | 'edited';
  mappings: StubMapping[];
}

/**
 * Returns a digest of every field but `id`. Stored as `id`, it lets a later recording detect edits.
 */
function computeContentId({ id: _id, ...content }: StubMapping, scenarioName: string): string {
  const compactJson = stringifyExact(content).replace(/\s+/g, '');
  return createStableId(`${scenarioName} ${compactJson}`);
}

export function addContentIds(
  mappings: readonly StubMapping[],
  scenarioName: string,
): StubMapping[] {
  const parsedMappings = new MappingFile('', 'the recording', serializeMappingFile(mappings))
    .values;
  return mappings.map((mapping, index) => ({
    id: computeContentId(parsedMappings[index] as StubMapping, scenarioName),
    ...mapping,
  }));
}

function listBodyFileNames(mappings: readonly StubMapping[]): string[] {
  return mappings.flatMap(({ response }) => response.bodyFileName ?? []);
}

/** Synchronizes a scenario directory with a recording. Call `save` again after adding captures. */
export class RecordingWriter {
  readonly directory: ScenarioDirectory;
  readonly #isDryRun: boolean;
  #savedFiles = new Map<string, RecordedFile & { text: string }>();

  constructor(directory: ScenarioDirectory, isDryRun: boolean = false) {
    this.directory = directory;
    this.#isDryRun = isDryRun;
  }

  get files(): RecordedFile[] {
    return [...this.#savedFiles.values()];
  }

  save(
    recordedRequests: readonly RecordedRequest[],
    onProgress?: (completedCount: number, totalCount: number) => void,
  ): void {
    const names = new Set<string>();
    for (const request of recordedRequests) {
      names.add(this.#saveRequest(request));
      onProgress?.(names.size, recordedRequests.length);
    }
    // Remove stale files: redacting a newly detected secret can change a request's file name.
    for (const { name, outcome, mappings } of this.files) {
      if (names.has(name)) continue;
      this.#savedFiles.delete(name);
      if (this.#isDryRun || outcome === 'edited' || !this.#readUneditedMappings(name)) continue;
      rmSync(this.#resolveMappingPath(name));
      this.#removeBodyFiles(listBodyFileNames(mappings));
    }
  }

  #saveRequest({ fileStem, mappings: mappingsWithoutIds, bodies }: RecordedRequest): string {
    const name = `${fileStem}.json`;
    const mappings = addContentIds(mappingsWithoutIds, this.directory.name);
    const text = serializeMappingFile(mappings);
    const previousSave = this.#savedFiles.get(name);
    if (previousSave?.text === text) return name;
    const path = this.#resolveMappingPath(name);
    const existingMappings = existsSync(path) ? this.#readUneditedMappings(name) : [];
    const outcome = getSaveOutcome(existingMappings, mappings, previousSave);
    if (existingMappings && outcome !== 'unchanged' && !this.#isDryRun) {
      // Write body files first, so that a mapping never references a missing file.
      for (const [bodyName, body] of bodies)
        this.#writeFile(this.directory.resolveBodyFilePath(bodyName), `__files/${bodyName}`, body);
      this.#writeFile(path, `mappings/${name}`, text);
      this.#removeBodyFiles(
        listBodyFileNames(existingMappings).filter((bodyName) => !bodies.has(bodyName)),
      );
    }
    this.#savedFiles.set(name, { name, outcome, mappings, text });
    return name;
  }

  #writeFile(path: string, name: string, content: string | Buffer): void {
    const consequence =
      this.#savedFiles.size > 0 ? 'The mappings saved before it are complete.' : undefined;
    writeAtomically(path, `${this.directory.label}/${name}`, content, { consequence });
  }

  #resolveMappingPath(name: string): string {
    return resolvePathInside(this.directory.mappingsPath, name, `${this.directory.label}/mappings`);
  }

  #removeBodyFiles(names: readonly string[]): void {
    for (const name of names) rmSync(this.directory.resolveBodyFilePath(name), { force: true });
  }

  /**
   * Returns the mappings in file `name`, or `undefined` if it or one of its body files was edited.
   */
  #readUneditedMappings(name: string): StubMapping[] | undefined {
    return catchMockwrightError(() => {
      const mappings = this.directory.readMappingFile(name).values as StubMapping[];
      const hasContentIds = mappings.every(
        (mapping) => mapping?.id && mapping.id === computeContentId(mapping, this.directory.name),
      );
      return hasContentIds &&
        listBodyFileNames(mappings).every((body) => this.#isBodyUnedited(body))
        ? mappings
        : undefined;
    });
  }

  #isBodyUnedited(name: string): boolean {
    const bytes = this.directory.readBodyFile(name);
    return bytes !== undefined && name.includes(`-${computeSha256(bytes).slice(0, 8)}.`);
  }
}

function getSaveOutcome(
  existingMappings: readonly StubMapping[] | undefined,
  newMappings: readonly StubMapping[],
  previousSave: RecordedFile | undefined,
): RecordedFile['outcome'] {
  if (!existingMappings) return 'edited';
  if (existingMappings.length === 0 || previousSave?.outcome === 'new') return 'new';
  const joinIds = (mappings: readonly StubMapping[]): string => mappings.map(({ id }) => id).join();
  return joinIds(existingMappings) === joinIds(newMappings) ? 'unchanged' : 'replaced';
}
