import type { Stub } from '../../../core/stubs/stub.js';
import { describeRoute } from '../../../formats/wiremock/describe-route.js';
import type { StubMapping } from '../../../formats/wiremock/types.js';
import { toFileStem } from '../../../storage/mapping-writer.js';

export interface RetainedMappingFile {
  name: string;
  stubs: Stub[];
  mappings: StubMapping[];
}

/**
 * Groups the retained `stubs`, which must be sorted oldest first, into files. The newer of two
 * mappings takes precedence, so the load order must be preserved: by the original file names if
 * they sort in that order, otherwise by `insertionIndex`.
 */
export function toRetainedMappingFiles(
  stubs: readonly Stub[],
  getMapping: (stub: Stub) => StubMapping,
): RetainedMappingFile[] {
  const getMappingWithoutIndex = (stub: Stub): StubMapping => {
    const { insertionIndex: _index, ...mapping } = getMapping(stub);
    return mapping;
  };
  if (!stubs.every(isInFileNameOrder)) {
    return stubs.map((stub, index) => ({
      name: `${toFileStem(stub.mapping.name ?? describeRoute(stub.mapping.request))}-${index + 1}.json`,
      stubs: [stub],
      mappings: [{ ...getMappingWithoutIndex(stub), insertionIndex: index }],
    }));
  }
  const stubsByFileName = new Map<string, Stub[]>();
  for (const stub of stubs)
    if (stub.source.kind === 'file')
      stubsByFileName.getOrInsertComputed(stub.source.file.name, () => []).push(stub);
  return [...stubsByFileName].map(([name, fileStubs]) => ({
    name,
    stubs: fileStubs,
    mappings: fileStubs.map(getMappingWithoutIndex),
  }));
}

/** Directories are loaded depth-first, so `/` is compared as the lowest character. */
function isInFileNameOrder({ source }: Stub, index: number, stubs: readonly Stub[]): boolean {
  const previousSource = stubs[index - 1]?.source;
  if (source.kind !== 'file') return false;
  if (previousSource?.kind !== 'file') return true;
  if (previousSource.file.name === source.file.name) return previousSource.index < source.index;
  return previousSource.file.name.replaceAll('/', '\0') < source.file.name.replaceAll('/', '\0');
}
