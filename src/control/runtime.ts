import type { EventEmitter } from 'node:events';
import { Engine } from '../core/engine/engine.js';
import { canHandleRequest, handleRequest } from '../core/engine/handle-request.js';
import { takeSnapshot } from '../core/engine/snapshot.js';
import type { EngineSnapshot } from '../core/engine/snapshot.js';
import type { MockEvents } from '../core/events.js';
import { Exchange } from '../core/journal/exchange.js';
import type { FailureKind } from '../core/journal/verification-failures.js';
import type { MappingDestination } from '../core/mapping/mapping-destination.js';
import type { MockRequest } from '../core/match/mock-request.js';
import type {
  HandlerResult,
  RequestContext,
  UpgradeContext,
  UpgradeResult,
} from '../core/request-context.js';
import type { Responder } from '../core/respond/response.js';
import type { SnapshotState } from '../core/snapshot-state.js';
import type { UpgradeResolver } from '../core/upgrade.js';
import type { ResponseInterceptor } from '../core/stubs/response-interceptor.js';
import type { Settings } from '../storage/settings/definitions.js';
import { Workspace } from '../storage/workspace.js';
import { isPromise } from '../support/promises.js';
import type { MaybePromise } from '../support/promises.js';
import type { FeatureHost } from './feature-host.js';
import { JournalStore } from './journal-store.js';
import type { ProtocolAdapter } from './protocol-adapter.js';
import { RequestTracker } from './request-tracker.js';
import { ScenarioStore } from './scenario-store.js';
import { StubStore } from './stub-store.js';
import type { Addresses, PendingRequest } from './traffic-handler.js';

/** Owns the engine of one mock. Outside `src/control` it is visible only as a `FeatureHost`. */
export class MockRuntime implements FeatureHost {
  readonly settings: Settings;
  readonly workspace: Workspace | undefined;
  readonly engine: Engine;
  readonly events: EventEmitter<MockEvents>;
  readonly stubs: StubStore;
  readonly scenarios: ScenarioStore;
  readonly journal: JournalStore;
  readonly requestTracker: RequestTracker;
  readonly initialSnapshot: EngineSnapshot;
  addresses: Addresses | undefined;
  readonly #featureStates = new Map<unknown, unknown>();
  readonly #cleanups = new AsyncDisposableStack();
  #protocolAdapter: ProtocolAdapter | undefined;
  #isTrackingRequests = false;
  #stopPromise: Promise<void> | undefined;

  constructor(settings: Settings, workspace?: Workspace) {
    const { root } = settings;
    this.settings = settings;
    this.workspace = workspace ?? (root === undefined ? undefined : new Workspace(root));
    this.engine = new Engine(settings, this.workspace);
    this.events = this.engine.events;
    this.stubs = new StubStore(this.engine);
    this.scenarios = new ScenarioStore(this.engine);
    this.journal = new JournalStore(this.engine.journal);
    this.requestTracker = new RequestTracker(this.events);
    this.initialSnapshot = takeSnapshot(this.engine);
  }

  get destination(): MappingDestination {
    return this.settings.persist && this.workspace ? 'files' : 'memory';
  }

  get isStopped(): boolean {
    return this.#cleanups.disposed;
  }

  get hasPendingRequests(): boolean {
    return this.requestTracker.hasPendingRequests;
  }

  handleRequest(request: MockRequest, context: UpgradeContext): MaybePromise<UpgradeResult>;
  handleRequest(request: MockRequest, context: RequestContext): MaybePromise<HandlerResult>;
  handleRequest(request: MockRequest, context: RequestContext): MaybePromise<UpgradeResult> {
    const protocolHandler = this.#protocolAdapter?.findHandler(request);
    if (protocolHandler) return protocolHandler.handleRequest(context);
    const announcement = this.requestTracker.claimAnnouncement(request);
    if (!announcement) return handleRequest(this.engine, request, context);
    const callerNote = this.requestTracker.describeLateCaller(announcement);
    const [result, failures] = this.engine.failures.collectAdded(() =>
      handleRequest(this.engine, request, callerNote ? { ...context, callerNote } : context),
    );
    for (const failure of failures) failure.isFromHook = announcement.isFromHook;
    // The request is in the journal, so the end of the test does not wait for a delayed response.
    // undici publishes no event for the response to an upgrade.
    if (isPromise(result) || result.type === 'upgrade') announcement.settle();
    return result;
  }

  announceRequest(callee: (...args: never[]) => unknown): PendingRequest | undefined {
    return this.#isTrackingRequests ? this.requestTracker.announceRequest(callee) : undefined;
  }

  enableRequestTracking(): void {
    this.#isTrackingRequests = true;
  }

  canHandleRequest(request: MockRequest): boolean {
    const protocolHandler = this.#protocolAdapter?.findHandler(request);
    return protocolHandler?.hasStub() ?? canHandleRequest(this.engine, request);
  }

  needsBodyStream(request: MockRequest): boolean {
    return this.#protocolAdapter?.findHandler(request)?.needsBodyStream === true;
  }

  setProtocolAdapter(adapter: ProtocolAdapter): void {
    this.#protocolAdapter = adapter;
  }

  journalRequest(request: MockRequest, context: RequestContext, isUnmatched = false): void {
    const exchange = new Exchange(request, this.engine.resolveScenario(context.scenarioName).name);
    exchange.isUnmatched = isUnmatched;
    this.engine.journal.add(exchange);
    this.events.emit('request', exchange);
  }

  getFeatureState<State>(create: (host: FeatureHost) => State): State {
    return this.#featureStates.getOrInsertComputed(create, () => create(this)) as State;
  }

  registerSnapshotState<Value>(initialValue: Value): SnapshotState<Value> {
    const state = { initialValue, value: initialValue };
    this.engine.snapshotStates.add(state);
    return state;
  }

  reportFailure(kind: FailureKind, message: string): void {
    this.engine.reportFailure(kind, message);
  }

  setFallbackResponder(responder: Responder): void {
    this.engine.fallbackResponder = responder;
  }

  setUpgradeResolver(resolver: UpgradeResolver): void {
    this.engine.upgradeResolver = resolver;
  }

  setResponseInterceptor(interceptor: ResponseInterceptor): void {
    this.engine.responseInterceptor = interceptor;
  }

  suppressDiagnostics(): () => void {
    this.engine.diagnosticsSuppressionCount++;
    return () => {
      this.engine.diagnosticsSuppressionCount--;
    };
  }

  setAddresses(addresses: Addresses): void {
    this.addresses = addresses;
  }

  onStop(cleanup: () => void | Promise<void>): void {
    if (this.isStopped) void cleanup();
    else this.#cleanups.defer(cleanup);
  }

  /** Runs every cleanup, even after one throws. Each call returns the same promise. */
  stop(): Promise<void> {
    this.engine.inFlightTracker.cancelAll();
    return (this.#stopPromise ??= this.#cleanups.disposeAsync());
  }
}
