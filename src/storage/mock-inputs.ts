import { dirname, join, resolve } from 'node:path';
import {
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
} from '../support/file-system.js';
import { isRecord, toArray } from '../support/objects.js';
import { getPortableRelativePath } from '../support/paths.js';
import { isDirectory, listFiles } from './files.js';
import { isPathInside } from './path-confinement.js';
import type { MockOptions } from './settings/options.js';

/** The entries of a root that a mock reads. */
const ROOT_ENTRY_NAMES = [
  'mappings',
  'message-mappings',
  '__files',
  'resources',
  'scenarios',
  'openapi',
  'grpc',
  'trafficparrot.properties',
];

const DATA_FILE_PATTERN = /\.(json|ya?ml)$/i;
const ROOT_LAYOUT_PATTERN =
  /(^|\/)(mappings|message-mappings|openapi|resources)\/.*\.(json|ya?ml)$|(^|\/)grpc\/.*\.(proto|dsc|desc|binpb|protoset)$|(^|\/)__files\/|(^|\/)(scenario|trafficparrot)\.properties$/i;
const IGNORED_PATH_PATTERN = /(^|\/)(node_modules|\.git|\.mockwright)\//;
const FILE_REFERENCE_PATTERN = /\$ref["']?\s*:\s*["']?([^\s"'#,}]+)/g;
const DOCUMENT_VERSION_PATTERN = /(^|["'])(openapi|swagger)["']?\s*:\s*["']?[23]\.\d/m;

/** Returns whether `directory` contains any entry of a root. */
export function hasRootLayout(directory: string): boolean {
  return ROOT_ENTRY_NAMES.some((name) => existsSync(join(directory, name)));
}

/** The files that mocks read. A change to one of them can change the result of a test. */
export class MockInputs {
  readonly #rootEntries: string[] = [];
  readonly #documents: string[] = [];
  #paths: string[] | undefined;

  /**
   * The files and directories that the options name, and the files that those documents reference.
   * They need not exist. Git and file watchers report the target of a symbolic link, so it is
   * included.
   */
  get paths(): readonly string[] {
    this.#paths ??= [...this.#rootEntries, ...listReferencedFiles(this.#documents)].flatMap(
      (path) => [...new Set([path, existsSync(path) ? realpathSync(path) : path])],
    );
    return this.#paths;
  }

  addMock({ root, openapi }: MockOptions): void {
    this.#paths = undefined;
    // `data` is too common a name to identify a root, so it is not in `ROOT_ENTRY_NAMES`.
    if (root)
      this.#rootEntries.push(...[...ROOT_ENTRY_NAMES, 'data'].map((name) => resolve(root, name)));
    for (const source of toArray(openapi || undefined)) {
      const file = isRecord(source) ? source['file'] : source;
      if (typeof file === 'string' && file) this.#documents.push(resolve(file));
    }
  }

  /** Includes directories, whose modification time reveals a deleted file. */
  listModifiedPaths(sinceTimestamp: number): string[] {
    return this.paths
      .flatMap((path) => {
        const names = isDirectory(path)
          ? readdirSync(path, { recursive: true, encoding: 'utf8' })
          : [];
        return [path, ...names.map((name) => join(path, name))];
      })
      .filter((path) => existsSync(path) && statSync(path).mtimeMs > sinceTimestamp);
  }

  /**
   * `path` is absolute, and may have been deleted. The options of `setupMock(options)` are unknown
   * until its file runs, so any file that has the location or content of a mock's file also counts.
   */
  isAffectedByChange(path: string): boolean {
    if (this.paths.some((inputPath) => isPathInside(inputPath, path))) {
      // A changed document may reference other files than before.
      this.#paths = undefined;
      return true;
    }
    const portablePath = getPortableRelativePath(process.cwd(), path);
    if (IGNORED_PATH_PATTERN.test(portablePath)) return false;
    return (
      ROOT_LAYOUT_PATTERN.test(portablePath) ||
      (DATA_FILE_PATTERN.test(path) && DOCUMENT_VERSION_PATTERN.test(readTextOrEmpty(path)))
    );
  }
}

/** Lists the files that `options` name and that were last modified before `timestamp`. */
export function listUnmodifiedInputFiles(options: MockOptions, timestamp: number): string[] {
  const inputs = new MockInputs();
  inputs.addMock(options);
  return inputs.paths
    .flatMap((path) =>
      isDirectory(path)
        ? listFiles(path, 'the mocks', 'skip').map((name) => join(path, name))
        : path,
    )
    .filter((path) => existsSync(path) && statSync(path).mtimeMs < timestamp);
}

/** Returns `documents` and the files that they reach through `$ref`, without parsing them. */
function listReferencedFiles(documents: readonly string[]): Set<string> {
  const files = new Set(documents);
  for (const file of files) {
    for (const [, target = ''] of readTextOrEmpty(file).matchAll(FILE_REFERENCE_PATTERN)) {
      if (DATA_FILE_PATTERN.test(target)) files.add(resolve(dirname(file), target));
    }
  }
  return files;
}

function readTextOrEmpty(path: string): string {
  try {
    return statSync(path).isFile() ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}
