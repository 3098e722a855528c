import { join } from 'node:path';
import { FileContentError } from '../support/errors.js';
import { suggestNearestName } from '../support/text.js';
import { CachedFileReader } from './cached-file-reader.js';
import { decodeText, listFiles, readBytes } from './files.js';
import { MappingFile } from './mapping-file.js';
import { readProperties } from './properties.js';

/** One scenario on disk: a WireMock root with an optional `scenario.properties`. */
export class ScenarioDirectory {
  readonly name: string;
  readonly path: string;
  readonly mappingsPath: string;
  /** The path as messages display it. */
  readonly label: string;
  /** The value of `extends`: one or more scenario names, separated by commas. */
  readonly extendsList: string | undefined;
  readonly dedicatedPort: number | undefined;
  readonly #bodyFiles: CachedFileReader;
  readonly #dataFiles: CachedFileReader;

  /** `root` contains the `data` directory, which all scenarios share. */
  constructor(name: string, path: string, label: string, root: string = path) {
    this.name = name;
    this.path = path;
    this.mappingsPath = join(path, 'mappings');
    this.label = label;
    this.#bodyFiles = new CachedFileReader(this.bodiesPath, `${label}/__files`);
    this.#dataFiles = new CachedFileReader(join(root, 'data'), "the root's data directory");
    const propertiesLabel = `${label}/scenario.properties`;
    const properties = readProperties(join(path, 'scenario.properties'), propertiesLabel);
    assertNoMisspelling(Object.keys(properties), propertiesLabel);
    this.extendsList = properties['extends'] || undefined;
    this.dedicatedPort = readPort(properties['http.port'], propertiesLabel);
  }

  get bodiesPath(): string {
    return join(this.path, '__files');
  }

  listMappingFileNames(): string[] {
    return listFiles(this.mappingsPath, `${this.label}/mappings`).filter((name) =>
      /\.json$/i.test(name),
    );
  }

  /** `name` must come from `listMappingFileNames`. */
  readMappingFile(name: string): MappingFile {
    const bytes = readBytes(`${this.mappingsPath}/${name}`, `${this.label}/mappings/${name}`);
    return this.parseMappingFile(name, bytes);
  }

  parseMappingFile(name: string, bytes: Buffer): MappingFile {
    const label = `${this.label}/mappings/${name}`;
    return new MappingFile(name, label, decodeText(bytes, label));
  }

  listBodyFileNames(): string[] {
    return listFiles(this.bodiesPath, `${this.label}/__files`, 'skip');
  }

  /** Throws if `name` is outside `__files`. */
  resolveBodyFilePath(name: string): string {
    return this.#bodyFiles.resolvePath(name);
  }

  /**
   * Returns the same buffer while the file is unchanged, or `undefined` if there is no such file.
   */
  readBodyFile(name: string): Buffer | undefined {
    return this.#bodyFiles.readFile(name);
  }

  /** As `readBodyFile`, for the root's `data` directory. */
  readDataFile(name: string): Buffer | undefined {
    return this.#dataFiles.readFile(name);
  }
}

function readPort(text: string | undefined, label: string): number | undefined {
  if (text === undefined || text === '') return undefined;
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new FileContentError(
    { file: label },
    `http.port must be a port from 0 to 65535, but is "${text}".`,
  );
}

/**
 * Other tools store their properties in this file, so an unknown name is rejected only if it
 * resembles `extends` or `http.port`.
 */
function assertNoMisspelling(names: readonly string[], label: string): void {
  for (const name of names) {
    const suggestion =
      name === 'extends' || name.includes('.')
        ? ''
        : suggestNearestName(name, ['extends', 'http.port']);
    if (suggestion)
      throw new FileContentError(
        { file: label },
        `"${name}" is not a known property.${suggestion}`,
      );
  }
}
