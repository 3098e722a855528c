import { describeSource } from '../../core/mapping/mapping-source.js';
import { getDeclaredId } from '../../core/stubs/stub.js';
import type { Stub } from '../../core/stubs/stub.js';
import { createStubFinding } from './finding.js';
import type { Finding } from './finding.js';

export function findDuplicateIds(stubs: Iterable<Stub>): Finding[] {
  const firstStubById = new Map<string | undefined, Stub>();
  return [...stubs].flatMap((stub) => {
    const id = getDeclaredId(stub.mapping);
    const firstStub = firstStubById.get(id);
    if (id !== undefined && !firstStub) firstStubById.set(id, stub);
    if (!firstStub) return [];
    return createStubFinding(stub, {
      rule: 'duplicate-id',
      field: [stub.mapping.id === undefined ? 'uuid' : 'id'],
      message: `is also the id of ${describeSource(firstStub.source)}, so an edit by id is ambiguous. Remove one of the ids.`,
    });
  });
}
