import { join } from 'node:path';
import * as v from 'valibot';
import { listVisibleEntries, readText } from '../../storage/files.js';
import { getRunDataDirectory } from '../../storage/run-data-directory.js';
import { writeRunData } from '../../storage/run-data.js';
import { getErrorMessage } from '../../support/errors.js';
import { existsSync, readFileSync, rmSync, statSync } from '../../support/file-system.js';
import { formatJsonFile } from '../../support/json.js';
import { log } from '../../support/log.js';
import { assertShape, formatPath, isFieldError } from '../../support/validation.js';

const SHARES_DIRECTORY = 'shares';
const STORE_VERSION = 1;
const OWNER_ONLY_MODE = 0o600;

/**
 * Reads and writes the files under `.mockwright/shares`. Each record is a separate file with a
 * `version`, so writes are small, and an unreadable file is skipped and left unchanged.
 */
export class ShareStore {
  readonly #runDataDirectory: string;

  constructor(root: string | undefined) {
    this.#runDataDirectory = getRunDataDirectory(root);
  }

  listNames(directory: string): string[] {
    return listVisibleEntries(this.#resolvePath(directory)).map(({ name }) => name);
  }

  readRecord<Schema extends v.GenericSchema>(
    path: string,
    schema: Schema,
  ): v.InferOutput<Schema> | undefined {
    if (!existsSync(this.#resolvePath(path))) return undefined;
    try {
      const { version, ...record } = JSON.parse(readText(this.#resolvePath(path), 'it')) as {
        version: unknown;
      };
      if (version !== STORE_VERSION)
        throw new Error(`its version is ${String(version)}, so update mockwright to open it.`);
      assertShape(schema, record);
      return record;
    } catch (error) {
      const field = isFieldError(error) ? `${formatPath(error.path)} ` : '';
      log(
        'WARN',
        `Skipped ${join('.mockwright', SHARES_DIRECTORY, path)}: ${field}${getErrorMessage(error)}`,
      );
      return undefined;
    }
  }

  readRecords<Schema extends v.GenericSchema>(
    directory: string,
    schema: Schema,
  ): v.InferOutput<Schema>[] {
    return this.listNames(directory)
      .filter((name) => name.endsWith('.json'))
      .flatMap((name) => this.readRecord(join(directory, name), schema) ?? []);
  }

  writeRecord(path: string, record: object): void {
    this.writeFile(path, formatJsonFile({ version: STORE_VERSION, ...record }));
  }

  /** Returns the absolute path of the written file. */
  writeFile(path: string, content: string | Buffer): string {
    return writeRunData(
      this.#runDataDirectory,
      join(SHARES_DIRECTORY, path),
      content,
      OWNER_ONLY_MODE,
    );
  }

  readFile(path: string): Buffer | undefined {
    return existsSync(this.#resolvePath(path)) ? readFileSync(this.#resolvePath(path)) : undefined;
  }

  getDirectoryBytes(directory: string): number {
    return this.listNames(directory).reduce(
      (sum, name) => sum + statSync(this.#resolvePath(join(directory, name))).size,
      0,
    );
  }

  removeFile(path: string): void {
    rmSync(this.#resolvePath(path), { force: true });
  }

  #resolvePath(path: string): string {
    return join(this.#runDataDirectory, SHARES_DIRECTORY, path);
  }
}
