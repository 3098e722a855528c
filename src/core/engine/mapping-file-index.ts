import type { StubMapping } from '../../formats/wiremock/types.js';
import { getInsertionIndex } from '../stubs/load-stubs.js';
import type { Stub } from '../stubs/stub.js';

/**
 * Summarizes a scenario's mapping files, so that adding a file does not require reading all of
 * them.
 */
export class MappingFileIndex {
  readonly #namesByNormalizedName = new Map<string, string>();
  #maxInsertionIndex = -1;
  #lastFileName = '';
  #hasSubdirectory = false;

  constructor(files: Iterable<[string, readonly Stub[]]>) {
    for (const [name, stubs] of files) this.add(name, stubs);
  }

  add(name: string, [stub]: readonly Stub[]): void {
    this.#namesByNormalizedName.set(name.normalize('NFC').toLowerCase(), name);
    if (stub?.source.kind === 'file')
      this.#maxInsertionIndex = Math.max(
        this.#maxInsertionIndex,
        getInsertionIndex(stub.source.file),
      );
    if (name > this.#lastFileName) this.#lastFileName = name;
    this.#hasSubdirectory ||= name.includes('/');
  }

  /**
   * Returns the existing file name that equals the lowercase `name` ignoring case, as on macOS and
   * Windows, or else `name`.
   */
  getNameOnDisk(name: string): string {
    return this.#namesByNormalizedName.get(name) ?? name;
  }

  /**
   * Sets `insertionIndex` on the mapping unless the file `name` already sorts last. Files load in
   * name order and the newest mapping takes precedence, so a new file must load last after a
   * restart.
   */
  withLastInsertionIndex(
    name: string,
    { insertionIndex: _declaredIndex, ...mapping }: StubMapping,
  ): StubMapping {
    const isLastInLoadOrder =
      this.#maxInsertionIndex < 0 && !this.#hasSubdirectory && name >= this.#lastFileName;
    return isLastInLoadOrder
      ? mapping
      : { ...mapping, insertionIndex: this.#maxInsertionIndex + 1 };
  }
}
