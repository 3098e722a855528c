import type { EventEmitter } from 'node:events';
import type { MockEvents } from '../core/events.js';
import type { MappingDestination } from '../core/mapping/mapping-destination.js';
import type { MockRequest } from '../core/match/mock-request.js';
import type { RequestContext } from '../core/request-context.js';
import type { Responder } from '../core/respond/response.js';
import type { SnapshotState } from '../core/snapshot-state.js';
import type { UpgradeResolver } from '../core/upgrade.js';
import type { ResponseInterceptor } from '../core/stubs/response-interceptor.js';
import type { Settings } from '../storage/settings/definitions.js';
import type { Workspace } from '../storage/workspace.js';
import type { JournalStore } from './journal-store.js';
import type { ProtocolAdapter } from './protocol-adapter.js';
import type { ScenarioStore } from './scenario-store.js';
import type { StubStore } from './stub-store.js';
import type { Addresses, TrafficHandler } from './traffic-handler.js';

/** All that a feature may use of a mock. Features run in the mock's process. */
export interface FeatureHost extends TrafficHandler {
  readonly settings: Settings;
  readonly workspace: Workspace | undefined;
  /** Where a persistent change is stored: `files` needs a root and the setting `persist`. */
  readonly destination: MappingDestination;
  readonly events: Pick<EventEmitter<MockEvents>, 'on' | 'off'>;
  readonly stubs: StubStore;
  readonly scenarios: ScenarioStore;
  readonly journal: JournalStore;
  /** Returns a feature's state for this mock. `create` runs on first use, and is also the key. */
  getFeatureState<State>(create: (host: FeatureHost) => State): State;
  /** Registers a value that each snapshot saves and each reset restores. */
  registerSnapshotState<Value>(initialValue: Value): SnapshotState<Value>;
  /** Makes `responder` handle each request that no stub matches. */
  setFallbackResponder(responder: Responder): void;
  /** Makes `resolver` decide on each WebSocket handshake. */
  setUpgradeResolver(resolver: UpgradeResolver): void;
  /** Lets `interceptor` replace the stub or the result of each request. */
  setResponseInterceptor(interceptor: ResponseInterceptor): void;
  setProtocolAdapter(adapter: ProtocolAdapter): void;
  /** Journals a `request` that is not matched against the stubs, and has no response of its own. */
  journalRequest(request: MockRequest, context: RequestContext, isUnmatched?: boolean): void;
  /** Omits diagnostics from error responses until the returned function is called. */
  suppressDiagnostics(): () => void;
  /** Makes `announceRequest` track requests, so that the end of a test can wait for them. */
  enableRequestTracking(): void;
  setAddresses(addresses: Addresses): void;
  /** Registers a cleanup. Cleanups run in reverse order, so a failed start leaks nothing. */
  onStop(cleanup: () => void | Promise<void>): void;
  stop(): Promise<void>;
}
