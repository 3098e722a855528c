import { percentDecode } from '../../formats/url-encoding.js';
import { FileBatch } from '../../storage/file-batch.js';
import type { MappingFile } from '../../storage/mapping-file.js';
import { ParseCacheEntry } from '../../storage/parse-cache.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { countValuesBelow } from '../../support/objects.js';
import { getSegmentIndex } from '../match/url-keys.js';
import { createIdDeriver, loadMappingFiles } from './load-stubs.js';
import type { Stub, StubCompiler } from './stub.js';

/** Mappings below this total size compile faster than the cache is read. */
const MIN_CACHED_BYTES = 20_000;

/** What a valid set of mapping files contains. A position is an index in the load order. */
interface RouteTable {
  /** The index in the list of file names, for each file in load order. */
  nameIndexes: number[];
  /** The position of the first mapping of each file in load order, and then the number of mappings. */
  startPositions: number[];
  /** The positions of the mappings by `getRouteKey`, and of those in a state machine by `getMachineKey`. */
  positionsByKey: Record<string, number[] | undefined>;
}

/** The key of the mappings that require no particular path segment. */
const ANY_PATH_KEY = '*';

function getRouteKey(segmentIndex: number, segment: string): string {
  return `${segmentIndex}/${segment}`;
}

function getMachineKey(machine: string): string {
  return `machine ${machine}`;
}

/**
 * As `loadMappingFiles`, but if an earlier start validated the same content, returns stubs that are
 * compiled on demand. All files are read at once, so a later edit has no effect until a reload.
 */
export function loadOrDeferMappingFiles(
  compiler: StubCompiler,
  directory: ScenarioDirectory,
): Map<string, Stub[]> | DeferredStubs {
  const names = directory.listMappingFileNames();
  let batch: FileBatch;
  try {
    batch = new FileBatch(directory.mappingsPath, names);
  } catch {
    // Reports each file that cannot be read.
    return loadMappingFiles(compiler, directory, names);
  }
  const readFile = (index: number): MappingFile =>
    directory.parseMappingFile(names[index] as string, batch.getFileBytes(index));
  const cacheEntry =
    batch.bytes.length < MIN_CACHED_BYTES
      ? undefined
      : ParseCacheEntry.open(`mappings ${directory.mappingsPath}`, [
          JSON.stringify([names, batch.endOffsets]),
          batch.bytes,
        ]);
  const payload = cacheEntry?.read();
  if (payload) {
    const table = JSON.parse(payload.toString()) as RouteTable;
    return new DeferredStubs(compiler, directory.name, table, readFile);
  }
  const stubsByFile = loadMappingFiles(compiler, directory, names, readFile);
  cacheEntry?.write(() => Buffer.from(JSON.stringify(createRouteTable(names, stubsByFile))));
  return stubsByFile;
}

/** Lists each mapping under the one of its required path segments that the fewest mappings share. */
function createRouteTable(
  names: readonly string[],
  stubsByFile: ReadonlyMap<string, readonly Stub[]>,
): RouteTable {
  const stubs = [...stubsByFile.values()].flat();
  const keysByPosition = stubs.map(listRouteKeys);
  const countsByKey = new Map<string, number>();
  const getCount = (key: string): number => countsByKey.get(key) ?? 0;
  for (const key of keysByPosition.flat()) countsByKey.set(key, getCount(key) + 1);
  const positionsByKey: RouteTable['positionsByKey'] = {};
  for (const [position, keys] of keysByPosition.entries()) {
    const [key = ANY_PATH_KEY] = keys.sort((left, right) => getCount(left) - getCount(right));
    (positionsByKey[key] ??= []).push(position);
    const machine = stubs[position]?.mapping.scenarioName;
    if (machine !== undefined) (positionsByKey[getMachineKey(machine)] ??= []).push(position);
  }
  const indexesByName = new Map(names.map((name, index) => [name, index]));
  let position = 0;
  return {
    nameIndexes: [...stubsByFile.keys()].map((name) => indexesByName.get(name) as number),
    startPositions: [0, ...stubsByFile.values().map(({ length }) => (position += length))],
    positionsByKey,
  };
}

function listRouteKeys({ statelessMatchers }: Stub): string[] {
  return statelessMatchers
    .flatMap((matcher) => (matcher.isRoute && matcher.getIndexKeys?.()) || [])
    .flatMap(({ extractor, value }) => {
      const segmentIndex = getSegmentIndex(extractor);
      return segmentIndex < 0 ? [] : getRouteKey(segmentIndex, value);
    });
}

/** The stubs of valid mapping files. Each gets the `order` and the ID that `loadMappingFiles` gives it. */
export class DeferredStubs {
  readonly #compiler: StubCompiler;
  readonly #scenarioName: string;
  readonly #table: RouteTable;
  readonly #readFile: (nameIndex: number) => MappingFile;
  readonly #firstOrder: number;
  readonly #filesByIndex = new Map<number, MappingFile>();
  readonly #stubsByPosition = new Map<number, Stub>();
  readonly #stubListsByFileIndex = new Map<number, Stub[]>();

  constructor(
    compiler: StubCompiler,
    scenarioName: string,
    table: RouteTable,
    readFile: (nameIndex: number) => MappingFile,
  ) {
    this.#compiler = compiler;
    this.#scenarioName = scenarioName;
    this.#table = table;
    this.#readFile = readFile;
    this.#firstOrder = compiler.allocateOrder(table.startPositions.at(-1));
  }

  /** Returns the stubs that may match a request for `path`. A later call may omit them. */
  takeCandidates(path: string): Stub[] {
    const keys = path.split('/').map((text, index) => getRouteKey(index, percentDecode(text)));
    return this.#takeStubs([ANY_PATH_KEY, ...keys]);
  }

  /** Returns the stubs of the state machine `machine`. A later call omits them. */
  takeMachineStubs(machine: string): Stub[] {
    return this.#takeStubs([getMachineKey(machine)]);
  }

  #takeStubs(keys: readonly string[]): Stub[] {
    const { positionsByKey } = this.#table;
    const stubs: Stub[] = [];
    for (const key of keys) {
      const positions = positionsByKey[key];
      if (!positions) continue;
      for (const position of positions)
        stubs.push(this.#getStub(this.#findFileIndex(position), position));
      positionsByKey[key] = undefined;
    }
    return stubs;
  }

  /** Returns the stubs of every file by its name, in load order. */
  compileAll(): Map<string, Stub[]> {
    return new Map(
      this.#table.nameIndexes.map((_nameIndex, fileIndex) => [
        this.#getFile(fileIndex).name,
        this.#getFileStubs(fileIndex),
      ]),
    );
  }

  #findFileIndex(position: number): number {
    return countValuesBelow(this.#table.startPositions, position + 1) - 1;
  }

  #getFile(fileIndex: number): MappingFile {
    return this.#filesByIndex.getOrInsertComputed(fileIndex, () =>
      this.#readFile(this.#table.nameIndexes[fileIndex] as number),
    );
  }

  #getFileStubs(fileIndex: number): Stub[] {
    const startPosition = this.#table.startPositions[fileIndex] as number;
    return this.#stubListsByFileIndex.getOrInsertComputed(fileIndex, () =>
      this.#getFile(fileIndex).values.map((_value, index) =>
        this.#getStub(fileIndex, startPosition + index),
      ),
    );
  }

  #getStub(fileIndex: number, position: number): Stub {
    return this.#stubsByPosition.getOrInsertComputed(position, () => {
      const file = this.#getFile(fileIndex);
      const index = position - (this.#table.startPositions[fileIndex] as number);
      const createId = (): string => {
        // Compiling normalizes a mapping in place, and IDs are derived from the normalized file.
        this.#getFileStubs(fileIndex);
        return createIdDeriver(this.#scenarioName, file)(index);
      };
      const options = { order: this.#firstOrder + position, createId };
      return this.#compiler.compile(file.values[index], { kind: 'file', file, index }, options);
    });
  }
}
