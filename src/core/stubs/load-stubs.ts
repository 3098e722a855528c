import type { StubMapping } from '../../formats/wiremock/types.js';
import type { MappingFile } from '../../storage/mapping-file.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { isMockwrightError, MockwrightError } from '../../support/errors.js';
import { createStableId } from '../../support/ids.js';
import { isRecord } from '../../support/objects.js';
import { indent } from '../../support/text.js';
import { getDeclaredId } from './stub.js';
import type { Stub, StubCompiler } from './stub.js';

const MAX_DISPLAYED_ERRORS = 10;

/**
 * Cached because an edit needs a file's IDs twice: in `preserveDerivedIds` and in `compileFile`.
 */
const derivedIdsByFile = new WeakMap<MappingFile, string[]>();

/** An edited file shares the values of its unchanged mappings, whose hashes are then reused. */
const derivedIdsByValue = new WeakMap<object, { source: string; id: string }>();

/**
 * Returns a function that derives an ID for the mapping at an index of `file`. The ID depends on
 * the request pattern, not the index, so it is stable across restarts, response edits and edits to
 * other mappings.
 */
export function createIdDeriver(
  scenarioName: string,
  file: MappingFile,
): (index: number) => string {
  const deriveAllIds = (): string[] => {
    const occurrenceCounts = new Map<string, number>();
    return file.values.map((value) => {
      const { request, name, requiredScenarioState } = (value ?? {}) as Partial<StubMapping>;
      // Compiling deletes null fields in place, and the ID must be the same before and after that.
      const pattern = Object.entries(request ?? {}).filter(([, fieldValue]) => fieldValue !== null);
      const identity = JSON.stringify([
        scenarioName,
        file.name,
        pattern,
        name,
        requiredScenarioState,
      ]);
      occurrenceCounts.set(identity, (occurrenceCounts.get(identity) ?? 0) + 1);
      const source = `${identity}${occurrenceCounts.get(identity)}`;
      const previous = derivedIdsByValue.get(value as object);
      if (previous?.source === source) return previous.id;
      const id = createStableId(source);
      if (isRecord(value)) derivedIdsByValue.set(value, { source, id });
      return id;
    });
  };
  return (index) => derivedIdsByFile.getOrInsertComputed(file, deriveAllIds)[index] as string;
}

/** Compiles `file`. A stub whose ID is among `previousStubs` preserves its `order`. */
export function compileFile(
  compiler: StubCompiler,
  scenarioName: string,
  file: MappingFile,
  previousStubs: readonly Stub[] = [],
): Stub[] {
  const deriveId = createIdDeriver(scenarioName, file);
  const previousStubsById = new Map(previousStubs.map((stub) => [stub.id, stub]));
  return file.values.map((value, index) => {
    const createId = (): string => deriveId(index);
    const id = previousStubsById.size === 0 ? '' : (readUnvalidatedId(value) ?? createId());
    const previousStub = previousStubsById.get(id);
    previousStubsById.delete(id);
    const source = { kind: 'file', file, index } as const;
    if (!previousStub || previousStub.mapping !== value)
      return compiler.compile(value, source, { createId, order: previousStub?.order });
    const { mapping, statelessMatchers, order, templating } = previousStub;
    return compiler.createStub({ mapping, source, statelessMatchers, order, templating, createId });
  });
}

function readUnvalidatedId(value: unknown): string | undefined {
  const hasStringId = isRecord(value) && typeof (value['id'] ?? value['uuid']) === 'string';
  return hasStringId ? getDeclaredId(value as unknown as StubMapping) : undefined;
}

/**
 * Returns the primary sort key of the load order, or -1 if `file` has none. The file name breaks
 * ties.
 */
export function getInsertionIndex(file: MappingFile): number {
  const [value] = file.values;
  const index = !file.isList && isRecord(value) ? value['insertionIndex'] : undefined;
  return typeof index === 'number' ? index : -1;
}

/**
 * Loads every mapping file of `directory`, oldest first. Throws one error for all invalid files.
 */
export function loadMappingFiles(
  compiler: StubCompiler,
  directory: ScenarioDirectory,
  names: readonly string[] = directory.listMappingFileNames(),
  readFile = (index: number): MappingFile => directory.readMappingFile(names[index] as string),
): Map<string, Stub[]> {
  const errors: string[] = [];
  const runAndCollectError = <Result>(action: () => Result): Result[] => {
    try {
      return [action()];
    } catch (error) {
      if (!isMockwrightError(error)) throw error;
      errors.push(error.message);
      return [];
    }
  };
  const files = names.flatMap((_name, index) => runAndCollectError(() => readFile(index)));
  files.sort((left, right) => getInsertionIndex(left) - getInsertionIndex(right));
  const stubsByFile = files.flatMap((file) =>
    runAndCollectError(() => [file.name, compileFile(compiler, directory.name, file)] as const),
  );
  if (errors.length === 0) return new Map(stubsByFile);
  const errorList = indent(errors.slice(0, MAX_DISPLAYED_ERRORS).join('\n'));
  throw new MockwrightError(
    errors.length === 1
      ? errors.join('')
      : `${errors.length} mapping files cannot be loaded:\n${errorList}`,
  );
}
