import type { FeatureHost } from '../../control/feature-host.js';
import type { Stub } from '../../core/stubs/stub.js';
import { findShadowedStubs } from '../check/find-shadowed-stubs.js';
import { getStatusKey } from '../openapi/operation-index.js';
import {
  getMappingKind,
  getOperationKey,
  toCoveringMapping,
  toDriftedMapping,
} from './coverage-data.js';
import type { CoverageData } from './coverage-data.js';
import type { OperationMatcher } from './operation-matcher.js';

export type CoverageScope = 'all scenarios' | 'selected scenario';

/** Collects the coverage and drift of the active mappings in `scope`, without sending requests. */
export function scanMappings(
  { scenarios, stubs }: FeatureHost,
  operationMatcher: OperationMatcher,
  scope: CoverageScope,
): CoverageData {
  const data: CoverageData = { calls: [], mappings: [], drift: [] };
  const addStub = (stub: Stub, scenario?: string, isShadowed: boolean = false): void => {
    if (operationMatcher.isCatchAllOrProxy(stub)) return;
    const operations = operationMatcher.findOperations(stub);
    // A mapping from the option `mappings` is loaded into every scenario, so omit its scenario to
    // count it once.
    const owningScenario = getMappingKind(stub) === 'file' ? scenario : undefined;
    if (operations.length === 0) data.drift.push(toDriftedMapping(stub, owningScenario));
    if (getMappingKind(stub) === 'stub' || isShadowed) return;
    const mapping = toCoveringMapping(stub, owningScenario);
    const { status = 200, fault } = stub.mapping.response;
    for (const operation of operations) {
      for (const servedStatus of [status, ...(stub.otherStatuses ?? [])]) {
        const key = fault ? undefined : getStatusKey(operation, servedStatus);
        data.mappings.push({ operation: getOperationKey(operation), status: key, mapping });
      }
    }
  };
  const scenariosInScope =
    scope === 'all scenarios'
      ? scenarios.listNames().map((name) => scenarios.get(name))
      : scenarios.selected.inheritanceChain;
  for (const scenario of scenariosInScope) {
    const ownStubs = scenario.listOwnStubs();
    // A stub from code may have conditions that its mapping does not show.
    const shadowedStubs = findShadowedStubs(
      ownStubs.filter((stub) => getMappingKind(stub) !== 'stub'),
    );
    for (const stub of ownStubs) addStub(stub, scenario.name, shadowedStubs.has(stub));
  }
  for (const stub of stubs.listTestStubs()) addStub(stub);
  return data;
}
