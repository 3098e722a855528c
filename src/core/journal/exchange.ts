import type { StubMapping } from '../../formats/wiremock/types.js';
import { getRealTimestamp } from '../../support/clock.js';
import { createRandomId } from '../../support/ids.js';
import type { MappingSource } from '../mapping/mapping-source.js';
import type { MockRequest } from '../match/mock-request.js';
import type { ResponseResult } from '../respond/response.js';
import { packRequest, unpackRequest } from './packed-request.js';

export interface MatchedStub {
  readonly id: string;
  readonly mapping: StubMapping;
  readonly source: MappingSource;
}

/** A request and its result. It is added to the journal on arrival, before `result` is set. */
export class Exchange {
  /** The name of the scenario that served the request. */
  readonly scenario: string;
  /** Milliseconds since the epoch. */
  readonly receivedAt: number;
  stub: MatchedStub | undefined = undefined;
  /** True if neither a stub nor a fallback responder, such as the recorder, handled the request. */
  isUnmatched: boolean = false;
  /** Absent until the response is ready. */
  result: ResponseResult | undefined = undefined;
  /** Milliseconds from `receivedAt` until `result` was set, or until the exchange was cancelled. */
  duration: number | undefined = undefined;
  /** The masked description of its contract violations, if it has any. */
  violation: string | undefined = undefined;
  /**
   * The bytes counted toward the journal's size limit, or -1 if the exchange is not in the journal.
   */
  retainedBytes: number = -1;
  #request: MockRequest | string;
  #id: string | undefined;

  constructor(
    request: MockRequest,
    scenario: string,
    receivedAt: number = getRealTimestamp(),
    id?: string,
  ) {
    this.#request = request;
    this.scenario = scenario;
    this.receivedAt = receivedAt;
    this.#id = id;
  }

  get request(): MockRequest {
    if (typeof this.#request === 'string') this.#request = unpackRequest(this.#request);
    return this.#request;
  }

  /**
   * Stores the request as one string. Under load, garbage-collecting the dozens of objects of each
   * retained request costs more than matching it.
   */
  packRequest(): void {
    this.#request = packRequest(this.request) ?? this.#request;
  }

  get id(): string {
    return (this.#id ??= createRandomId());
  }
}
