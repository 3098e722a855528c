import type { FeatureHost } from '../../control/feature-host.js';
import type { TestInfo } from '../../core/events.js';
import type { Exchange } from '../../core/journal/exchange.js';
import type { Stub } from '../../core/stubs/stub.js';
import { hasHeader } from '../../support/headers.js';
import { DRAFT_HEADER } from '../authoring/draft/draft-header.js';
import { getStatusKey } from '../openapi/operation-index.js';
import type { OperationIndex } from '../openapi/operation-index.js';
import {
  getMappingKind,
  getOperationKey,
  toCoveringMapping,
  toDriftedMapping,
} from './coverage-data.js';
import type { CoverageData, OperationRecord } from './coverage-data.js';
import { OperationMatcher } from './operation-matcher.js';
import { findCalledOperations } from './shared-routes.js';

type CallRecord = CoverageData['calls'][number];

/**
 * Limits the stubs retained for each operation, status and mapping kind, so that the memory of a
 * long-running mock is bounded.
 */
const MAX_STUBS_PER_RESPONSE = 20;

/**
 * Counts the requests that one mock matches. It stores operations and statuses, and no request
 * data.
 */
export class CoverageCounter {
  readonly operationMatcher: OperationMatcher;
  readonly #operations: OperationIndex;
  readonly #passedCalls: CallRecord[] = [];
  /**
   * The calls not yet attributed to a finished test. `undefined` between tests, when calls are not
   * counted.
   */
  #pendingCalls: Map<string, CallRecord> | undefined = new Map();
  readonly #stubsByResponse = new Map<string, OperationRecord & { stubs: Set<Stub> }>();
  readonly #driftedStubs = new Set<Stub>();

  constructor(operations: OperationIndex) {
    this.#operations = operations;
    this.operationMatcher = new OperationMatcher(operations);
  }

  /**
   * Called twice for an exchange: on `request` it counts the operation, and on `response` the
   * status.
   */
  countExchange({ request, result, scenario, stub: matched }: Exchange): void {
    const stub = matched as Stub | undefined;
    if (!stub || this.operationMatcher.isCatchAllOrProxy(stub)) return;
    if (hasHeader(request.rawHeaders, DRAFT_HEADER)) return;
    for (const found of findCalledOperations(this.#operations, stub, request)) {
      const operation = getOperationKey(found);
      const status = result && !result.fault ? getStatusKey(found, result.status) : undefined;
      this.#pendingCalls?.set(`${status} ${scenario} ${operation}`, {
        operation,
        status,
        scenario,
      });
      if (getMappingKind(stub) !== 'file') this.#recordRespondingStub({ operation, status }, stub);
    }
  }

  beginTest(): void {
    this.#pendingCalls = new Map();
  }

  endTest({ file, name }: TestInfo, hasPassed: boolean): void {
    const calls = hasPassed ? (this.#pendingCalls?.values() ?? []) : [];
    for (const call of calls) this.#passedCalls.push({ ...call, test: { file, name } });
    this.#pendingCalls = undefined;
  }

  /**
   * Records the `stubs` that match no operation. Call it at the end of each test, because a test's
   * stubs are removed before the gate runs.
   */
  recordDrift(stubs: Iterable<Stub>): void {
    for (const stub of stubs) {
      if (
        !this.operationMatcher.isCatchAllOrProxy(stub) &&
        this.operationMatcher.findOperations(stub).length === 0
      )
        this.#driftedStubs.add(stub);
    }
  }

  getCoverageData(): CoverageData {
    return {
      calls: [...this.#passedCalls, ...(this.#pendingCalls?.values() ?? [])],
      mappings: [...this.#stubsByResponse.values()].flatMap(({ stubs, ...record }) =>
        [...stubs].map((stub) => ({ ...record, mapping: toCoveringMapping(stub) })),
      ),
      drift: [...this.#driftedStubs].map((stub) => toDriftedMapping(stub)),
    };
  }

  #recordRespondingStub(record: OperationRecord, stub: Stub): void {
    const key = `${record.status} ${getMappingKind(stub)} ${record.operation}`;
    const { stubs } = this.#stubsByResponse.getOrInsertComputed(key, () => ({
      ...record,
      stubs: new Set(),
    }));
    if (stubs.size < MAX_STUBS_PER_RESPONSE) stubs.add(stub);
  }
}

/**
 * The state factory for `FeatureHost.getFeatureState`. `attachCoverage` sets `counter` in the run
 * mode `test`.
 */
export function createCounterState(_host: FeatureHost): { counter?: CoverageCounter } {
  return {};
}
