import { locateStub, requireStub } from '../../core/engine/locate-stub.js';
import { normalizeBodyFileName } from '../../core/mapping/response-body.js';
import type { RequestData } from '../../core/match/mock-request.js';
import { findNearestStubs } from '../../core/stubs/explain-unmatched.js';
import type { Stub } from '../../core/stubs/stub.js';
import { catchMockwrightError } from '../../support/errors.js';
import type { EngineContext } from '../engine-context.js';
import { compileMappingFilter } from '../mapping-filter.js';
import type { MappingFilter } from '../mapping-filter.js';
import { parseRequestData, toStubRecord } from '../records.js';
import type { NearMissRecord, StubRecord } from '../records.js';

/**
 * Returns the active mappings in order of precedence. `totalCount` includes those outside the page.
 */
export function listMappings(
  context: EngineContext,
  filter: MappingFilter = {},
  {
    offset = 0,
    limit = Infinity,
  }: { offset?: number | undefined; limit?: number | undefined } = {},
): { totalCount: number; mappings: StubRecord[] } {
  const { engine, scenario } = context;
  const stubs = engine.listStubs(scenario).filter(compileMappingFilter(context, filter));
  const page = stubs.slice(offset, offset + limit);
  return { totalCount: stubs.length, mappings: page.map((stub) => toStubRecord(stub, scenario)) };
}

export function getMapping(context: EngineContext, id: string): StubRecord {
  return toStubRecord(requireStub(context, id).stub, context.scenario);
}

export function findMapping(context: EngineContext, id: string): StubRecord | undefined {
  const stub = locateStub(context, id)?.stub;
  return stub && toStubRecord(stub, context.scenario);
}

/** The mappings that came closest to matching `request`, nearest first. */
export function findNearestMappings(
  { engine, scenario }: EngineContext,
  request: RequestData,
): NearMissRecord<StubRecord>[] {
  return findNearestStubs(engine.listStubs(scenario), parseRequestData(request)).map(
    ({ candidate, cost, differences }) => ({
      candidate: toStubRecord(candidate, scenario),
      cost,
      differences,
    }),
  );
}

/**
 * Whether a mapping other than `id` names `bodyFileName`, here or in a descendant scenario.
 */
export function isBodyFileShared(
  context: EngineContext,
  id: string,
  bodyFileName: string,
): boolean {
  const { engine, scenario } = context;
  const { stub: excludedStub } = requireStub(context, id);
  const normalizedName = normalizeBodyFileName(bodyFileName);
  const usesFile = ({ mapping: { response } }: Stub): boolean =>
    response.bodyFileName !== undefined &&
    normalizeBodyFileName(response.bodyFileName) === normalizedName;
  return engine.scenarios
    .listNames()
    .flatMap((name) => catchMockwrightError(() => engine.scenarios.get(name)) ?? [])
    .filter(({ inheritanceChain }) => inheritanceChain.includes(scenario))
    .flatMap((descendant) => engine.listStubs(descendant))
    .some((stub) => stub !== excludedStub && usesFile(stub));
}
