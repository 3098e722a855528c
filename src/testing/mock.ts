import type { JournalEntry } from '../core/journal/journal-entry.js';
import type { CoverageReport } from '../features/coverage/report-types.js';
import type { GenerateOptions, GenerateResult } from '../features/openapi/generate-types.js';
import type { ResourceHandle, ResourceItem, ResourceOptions } from '../features/resources/types.js';
import type { StubMapping } from '../formats/wiremock/types.js';
import type { GrpcMatch, GrpcStubBuilder } from './grpc-stub.js';
import type { StubBuilder } from './stub-builder.js';
import type { TypedRequestMatch, ValidatedRoute } from './typed-routes.js';
import type { WebSocketMethods } from './websocket/websocket-builder-types.js';

/** A running mock. `Paths` is the type that openapi-typescript generates for the API. */
// With `any`, a helper that takes a plain `Mock` also takes a typed one.
// oxlint-disable-next-line typescript/no-explicit-any
export interface Mock<Paths = any> extends WebSocketMethods {
  /** The base URL, for example `http://127.0.0.1:49152`. */
  readonly url: string;
  /** The base URL of the port that serves `/mcp` and `/__admin`. */
  readonly managementUrl: string;
  readonly mcpUrl: string;
  /** With `https: true`, the certificate that a client must trust, as PEM. */
  readonly ca: string;
  /** A `fetch` that the mock handles in process, without a socket. */
  readonly fetch: typeof fetch;
  /** Returns the URL of a scenario whose `scenario.properties` sets `http.port`. */
  scenarioUrl(name: string): string;
  /**
   * Returns environment variables for a child process. With them, its requests to the intercepted
   * origins reach the mock, and those to other hosts are blocked.
   */
  getProxyEnv(): Promise<Record<string, string>>;

  /** Adds a stub, which takes precedence over every mapping in a file. */
  stub<Route extends string>(
    route: ValidatedRoute<Paths, Route>,
    match?: TypedRequestMatch<Paths, Route>,
  ): StubBuilder<Paths, Route>;
  /** Adds a stub in WireMock's mapping format. */
  stub(mapping: Omit<StubMapping, 'response'> & Partial<StubMapping>): StubBuilder;
  /** Serves a collection at `path` that remembers what requests create, change and delete. */
  stubResource<Item extends object = ResourceItem>(
    path: string,
    options?: ResourceOptions<NoInfer<Item>>,
  ): ResourceHandle<Item>;
  /** Adds a stub for a `method` in `<root>/grpc`, such as `shop.v1.Orders/GetOrder`. */
  stubGrpc(method: string, match?: GrpcMatch): GrpcStubBuilder;
  /** Selects the scenario to serve: `name` is a directory in `scenarios/`, or `default`. */
  selectScenario(name: string): void;
  /** Sets the `state` of the state machine whose mappings have `scenarioName: machine`. */
  setState(machine: string, state: string): void;
  /** Generates mappings from the OpenAPI document `file` and serves them from memory. */
  generate(file: string, options?: GenerateOptions): Promise<GenerateResult>;

  /** Returns the received requests that match `route` and `match`, oldest first. */
  requests<Route extends string>(
    route?: ValidatedRoute<Paths, Route>,
    match?: TypedRequestMatch<Paths, Route>,
  ): JournalEntry[];
  /** Returns the requests that matched no mapping, oldest first. */
  unmatched(): JournalEntry[];
  /**
   * Waits until `times` requests match (1 by default), including those received before this call,
   * and resolves with the last of them. Rejects after `timeout`, which defaults to 2000 ms.
   */
  waitForRequest<Route extends string>(
    route: ValidatedRoute<Paths, Route>,
    match?: TypedRequestMatch<Paths, Route> & { timeout?: number; times?: number },
  ): Promise<JournalEntry>;
  /** Returns the journal as masked text that is the same in each run, for `toMatchSnapshot()`. */
  getTranscript(this: void): string;
  /** Reports which operations of the OpenAPI document are mapped and which were exercised. */
  coverage(): Promise<CoverageReport>;

  /**
   * Throws for unmatched requests, contract violations, stubs with no response and internal errors.
   */
  verify(this: void): void;
  /** Restores the state that the start options define, and clears the journal. */
  reset(this: void): void;
  stop(this: void): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}
