import { MockwrightError } from '../../support/errors.js';
import { createRandomId } from '../../support/ids.js';
import type { MappingDestination } from '../mapping/mapping-destination.js';
import { getDeclaredId } from '../stubs/stub.js';
import type { Stub } from '../stubs/stub.js';
import type { Engine } from './engine.js';
import { locateStub, requireOwnStub } from './locate-stub.js';
import type { ScenarioScope } from './locate-stub.js';
import { planRemoveFromFile, planWriteToFile } from './mapping-file-changes.js';
import type { MappingChangePlan } from './mapping-file-changes.js';

export type CompiledMapping = Pick<Stub, 'mapping' | 'statelessMatchers' | 'templating'>;

/** Validates and compiles `value` without activating it, and assigns an ID if it has none. */
export function compileMapping(
  { compiler }: Engine,
  value: unknown,
  label: string = 'the mapping',
): CompiledMapping {
  const { mapping, statelessMatchers, templating } = compiler.compile(value, {
    kind: 'memory',
    label,
  });
  const { id: _id, uuid: _uuid, ...fields } = mapping;
  const id = getDeclaredId(mapping) ?? createRandomId();
  return { mapping: { id, ...fields }, statelessMatchers, templating };
}

function createInMemoryStub(
  { compiler }: Engine,
  compiledMapping: CompiledMapping,
  order: number = compiler.allocateOrder(),
): Stub {
  const label = `the in-memory mapping ${compiledMapping.mapping.id}`;
  return compiler.createStub({ ...compiledMapping, source: { kind: 'memory', label }, order });
}

export function planMappingCreation(
  scope: ScenarioScope,
  compiledMapping: CompiledMapping,
  destination: MappingDestination,
): MappingChangePlan {
  const { engine, scenario } = scope;
  const { mapping } = compiledMapping;
  if (locateStub(scope, mapping.id as string)) {
    throw new MockwrightError(
      `A mapping with the id "${mapping.id}" already exists. Update it, or omit the id.`,
      'conflict',
    );
  }
  if (destination === 'files' && scenario.directory)
    return planWriteToFile(scenario, undefined, mapping);
  const stub = createInMemoryStub(engine, compiledMapping);
  const apply = (): void => scenario.memoryStubs.put(stub);
  return { before: undefined, after: mapping, fileLabel: undefined, apply };
}

/** Replaces the mapping that has the ID of `compiled`, and preserves its precedence. */
export function planMappingReplacement(
  scope: ScenarioScope,
  compiledMapping: CompiledMapping,
  destination: MappingDestination,
): MappingChangePlan {
  const { mapping } = compiledMapping;
  const { stub: before, owner } = requireOwnStub(scope, mapping.id as string);
  if (destination === 'files' && owner?.directory) return planWriteToFile(owner, before, mapping);
  const stub = createInMemoryStub(scope.engine, compiledMapping, before.order);
  const apply = (): void => {
    if (owner?.loadedStubs.getById(before.id)) owner.hiddenStubIds.add(before.id);
    (owner?.memoryStubs ?? scope.engine.testStubs).put(stub);
  };
  return { before, after: mapping, fileLabel: undefined, apply };
}

export function planMappingDeletion(
  scope: ScenarioScope,
  id: string,
  destination: MappingDestination,
): MappingChangePlan {
  const { stub: before, owner } = requireOwnStub(scope, id);
  const loadedStub = owner?.loadedStubs.getById(id);
  if (destination === 'files' && owner && loadedStub?.source.kind === 'file')
    return planRemoveFromFile(owner, before, loadedStub.source);
  const apply = (): void => {
    if (loadedStub) owner?.hiddenStubIds.add(before.id);
    (owner?.memoryStubs ?? scope.engine.testStubs).remove(before);
  };
  return { before, after: undefined, fileLabel: undefined, apply };
}
