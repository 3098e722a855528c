import { join } from 'node:path';
import { stringifyExact } from '../../formats/json/exact-json.js';
import type { MessageMapping } from '../../formats/wiremock/message-mapping.js';
import { listFiles, readText } from '../../storage/files.js';
import { MappingFile } from '../../storage/mapping-file.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { isMockwrightError } from '../../support/errors.js';
import type { MockwrightError } from '../../support/errors.js';
import { createStableId } from '../../support/ids.js';
import { MESSAGE_DIRECTORY_NAME } from './attach.js';
import { compileMessageMapping } from './compile-mapping.js';
import type { MappingStub } from './message-stub.js';

export interface LoadedFile {
  readonly file: MappingFile;
  readonly stubs: readonly MappingStub[];
}

export interface LoadResult {
  /** By file name, in load order. A file with an error has its previous stubs, or none. */
  files: Map<string, LoadedFile>;
  errors: { label: string; error: MockwrightError }[];
}

export function getMessageDirectory({ path, label }: ScenarioDirectory): {
  path: string;
  label: string;
} {
  return { path: join(path, MESSAGE_DIRECTORY_NAME), label: `${label}/${MESSAGE_DIRECTORY_NAME}` };
}

/** A derived ID depends on the mapping and not on its index, so it survives the removal of others. */
function compileFile(scenarioName: string, file: MappingFile): MappingStub[] {
  const occurrenceCounts = new Map<string, number>();
  return file.values.map((value, index) =>
    compileMessageMapping(value, { kind: 'file', file, index }, () => {
      const { name, trigger } = value as MessageMapping;
      const identity = stringifyExact([scenarioName, file.name, name, trigger]);
      occurrenceCounts.set(identity, (occurrenceCounts.get(identity) ?? 0) + 1);
      return createStableId(`${identity}${occurrenceCounts.get(identity)}`);
    }),
  );
}

/** Reads the message mappings of `directory`, and reuses each of `previousFiles` that is unchanged. */
export function loadMessageFiles(
  directory: ScenarioDirectory,
  previousFiles: ReadonlyMap<string, LoadedFile> = new Map(),
): LoadResult {
  const { path, label } = getMessageDirectory(directory);
  const errors: LoadResult['errors'] = [];
  const readOrReport = <Result>(errorLabel: string, read: () => Result): Result | undefined => {
    try {
      return read();
    } catch (error) {
      if (!isMockwrightError(error)) throw error;
      errors.push({ label: errorLabel, error });
      return undefined;
    }
  };
  const names = readOrReport(label, () => listFiles(path, label));
  if (!names) return { files: new Map(previousFiles), errors };
  const files = new Map<string, LoadedFile>();
  for (const name of names.filter((candidate) => /\.json$/i.test(candidate))) {
    const fileLabel = `${label}/${name}`;
    const previous = previousFiles.get(name);
    const loadedFile =
      readOrReport(fileLabel, (): LoadedFile => {
        const text = readText(join(path, name), fileLabel);
        if (text === previous?.file.text) return previous;
        const file = new MappingFile(name, fileLabel, text, 'messageMappings');
        return { file, stubs: compileFile(directory.name, file) };
      }) ?? previous;
    if (loadedFile) files.set(name, loadedFile);
  }
  return { files, errors };
}
