import { dirname, join } from 'node:path';
import type { FeatureHost } from '../../../control/feature-host.js';
import { normalizeBodyFileName } from '../../../core/mapping/response-body.js';
import { compileFile } from '../../../core/stubs/load-stubs.js';
import type { ScenarioView } from '../../../core/stubs/scenario-view.js';
import type { StubMapping } from '../../../formats/wiremock/types.js';
import { describeFileError } from '../../../storage/files.js';
import type { MappingFile } from '../../../storage/mapping-file.js';
import type { ScenarioDirectory } from '../../../storage/scenario-directory.js';
import { isText } from '../../../support/bytes.js';
import { MockwrightError } from '../../../support/errors.js';
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  renameSync,
  rmSync,
  writeFileSync,
} from '../../../support/file-system.js';
import type { ProgressCallback } from '../progress.js';

export interface ScenarioContent {
  files: readonly MappingFile[];
  /** Keyed by file name in `__files`. */
  bodies: ReadonlyMap<string, Buffer>;
  parents: readonly ScenarioView[];
}

export function createAlreadyExistsError(label: string): MockwrightError {
  return new MockwrightError(
    `${label} already exists, and a cleanup overwrites nothing. Choose another name.`,
    'conflict',
  );
}

export function isExistingPath({ path }: ScenarioDirectory): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** Writes to a hidden staging directory and then renames it, so the scenario appears atomically. */
export function writeScenario(
  directory: ScenarioDirectory,
  { files, bodies, parents }: ScenarioContent,
  onProgress: ProgressCallback | undefined,
): void {
  const extendsList = parents.map(({ name }) => name).join(', ');
  const contents: (readonly [string, string | Buffer])[] = [
    ...files.map(({ name, text }) => [`mappings/${name}`, text] as const),
    ...[...bodies].map(([name, bytes]) => [`__files/${name}`, bytes] as const),
    ...(extendsList ? [['scenario.properties', `extends=${extendsList}\n`] as const] : []),
  ];
  let stagingDirectory: string | undefined;
  try {
    mkdirSync(dirname(directory.path), { recursive: true });
    stagingDirectory = mkdtempSync(join(dirname(directory.path), '.cleanup-'));
    // `mkdtempSync` creates a directory with mode 0700, so the scenario is staged in a
    // subdirectory.
    const stagedScenarioPath = join(stagingDirectory, 'scenario');
    for (const [index, [name, content]] of contents.entries()) {
      onProgress?.('Writing', index + 1, contents.length);
      mkdirSync(dirname(join(stagedScenarioPath, name)), { recursive: true });
      writeFileSync(join(stagedScenarioPath, name), content, { flag: 'wx' });
    }
    renameSync(stagedScenarioPath, directory.path);
  } catch (error) {
    if (isExistingPath(directory)) throw createAlreadyExistsError(directory.label);
    throw new MockwrightError(
      `Cannot write ${directory.label}: ${describeFileError(error)}. Nothing was changed.`,
      'conflict',
      { cause: error },
    );
  } finally {
    if (stagingDirectory) rmSync(stagingDirectory, { recursive: true, force: true });
  }
}

/** Inlines the body files, because an in-memory scenario has no `__files` that survives a reset. */
export function addInMemoryScenario(
  { stubs: { compiler }, scenarios }: FeatureHost,
  name: string,
  { files, bodies, parents }: ScenarioContent,
): void {
  const source = { kind: 'memory', label: `the cleaned scenario "${name}"` } as const;
  const stubs = files
    .flatMap((file) => compileFile(compiler, name, file))
    .map((stub) =>
      compiler.compile(withInlineBody(stub.mapping, bodies), source, { createId: () => stub.id }),
    );
  scenarios.addInMemory(name, parents, stubs);
}

function withInlineBody(mapping: StubMapping, bodies: ScenarioContent['bodies']): StubMapping {
  const { bodyFileName = '', ...response } = mapping.response;
  const bytes = bodies.get(normalizeBodyFileName(bodyFileName));
  if (!bytes) return mapping;
  const body = isText(bytes)
    ? { body: bytes.toString() }
    : { base64Body: bytes.toString('base64') };
  return { ...mapping, response: { ...response, ...body } };
}
