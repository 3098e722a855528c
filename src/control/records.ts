import type { Exchange } from '../core/journal/exchange.js';
import { describeSource } from '../core/mapping/mapping-source.js';
import type { MappingSource } from '../core/mapping/mapping-source.js';
import { MockRequest } from '../core/match/mock-request.js';
import type { RequestData } from '../core/match/mock-request.js';
import type { Difference } from '../core/match/request-matcher.js';
import type { MockResponse, ResponseResult } from '../core/respond/response.js';
import type { ScenarioView } from '../core/stubs/scenario-view.js';
import type { Stub } from '../core/stubs/stub.js';
import type { Fault, StubMapping } from '../formats/wiremock/types.js';
import { catchMockwrightError } from '../support/errors.js';

/** A stub as serializable data. Nothing in it is masked. */
export interface StubRecord {
  id: string;
  mapping: StubMapping;
  sourceKind: MappingSource['kind'];
  /** The file, the line of the `stub()` call, or a description of an in-memory mapping. */
  sourceLabel: string;
  /**
   * The name of the scenario that owns the stub, if that is an ancestor of the queried scenario.
   */
  inheritedFrom: string | undefined;
  times: number | undefined;
}

/** A journal entry as serializable data. Nothing in it is masked. */
export interface ExchangeRecord {
  id: string;
  /** Milliseconds since the epoch. */
  receivedAt: number;
  scenario: string;
  request: RequestData;
  isUnmatched: boolean;
  stub: Pick<StubRecord, 'id' | 'mapping'> | undefined;
  /** Absent while the response is delayed. */
  result: ResultRecord | undefined;
}

export type ResultRecord =
  | Pick<MockResponse, 'fault' | 'status' | 'headers' | 'body'>
  | { fault: Fault };

/** A stub or a request that almost matched, with the fields that differ. */
export interface NearMissRecord<Candidate> {
  candidate: Candidate;
  cost: number;
  differences: Difference[];
}

export function toStubRecord(stub: Stub, scenario: ScenarioView): StubRecord {
  const { id, mapping, source, times } = stub;
  return {
    id,
    mapping,
    sourceKind: source.kind,
    // A line number would cost a second parse of the file.
    sourceLabel: source.kind === 'file' ? source.file.label : describeSource(source),
    inheritedFrom: scenario.inheritanceChain.find(
      (layer) => layer !== scenario && layer.ownsStub(stub),
    )?.name,
    times,
  };
}

export function toExchangeRecord(exchange: Exchange): ExchangeRecord {
  const { id, receivedAt, scenario, isUnmatched, stub, result } = exchange;
  const { method, url, rawHeaders, rawBody, scheme, clientIp } = exchange.request;
  return {
    id,
    receivedAt,
    scenario,
    request: { method, url, rawHeaders, rawBody, scheme, clientIp },
    isUnmatched,
    stub: stub && { id: stub.id, mapping: stub.mapping },
    result: result && toResultRecord(result),
  };
}

function toResultRecord(result: ResponseResult): ResultRecord {
  if (result.fault) return { fault: result.fault };
  return { status: result.status, headers: result.headers, body: result.body };
}

/**
 * Returns a `MockRequest` that parses `data`. A body that decompresses past the limit stays raw.
 */
export function parseRequestData(data: RequestData): MockRequest {
  const request = new MockRequest(data);
  catchMockwrightError(() => request.decodeBody());
  return request;
}
