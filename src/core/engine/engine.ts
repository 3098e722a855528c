import { EventEmitter } from 'node:events';
import type { Settings } from '../../storage/settings/definitions.js';
import type { Workspace } from '../../storage/workspace.js';
import type { MockEvents } from '../events.js';
import { Journal } from '../journal/journal.js';
import { VerificationFailures } from '../journal/verification-failures.js';
import type { FailureKind } from '../journal/verification-failures.js';
import type { MockRequest } from '../match/mock-request.js';
import { compareByPrecedence } from '../match/route-index.js';
import type { DelaySettings } from '../respond/delay.js';
import type { Responder } from '../respond/response.js';
import type { SnapshotState } from '../snapshot-state.js';
import type { ResponseInterceptor } from '../stubs/response-interceptor.js';
import type { ScenarioView } from '../stubs/scenario-view.js';
import { StubSet } from '../stubs/stub-set.js';
import { StubState } from '../stubs/stub-state.js';
import { matchesRequest, StubCompiler } from '../stubs/stub.js';
import type { Stub } from '../stubs/stub.js';
import type { UpgradeResolver } from '../upgrade.js';
import { InFlightTracker } from './in-flight-tracker.js';
import { ScenarioRegistry } from './scenario-registry.js';
import type { Scenario } from './scenario.js';

export type EngineOptions = Pick<
  Settings,
  | 'runMode'
  | 'mappings'
  | 'scenario'
  | 'templating'
  | 'permittedSystemKeys'
  | 'onUnmatched'
  | 'cors'
  | 'journalLimit'
>;

/** The mutable state of one mock. Only `src/control` may import this directory. */
export class Engine {
  readonly options: EngineOptions;
  readonly journal: Journal;
  readonly scenarios: ScenarioRegistry;
  readonly compiler: StubCompiler;
  readonly stubState: StubState = new StubState();
  readonly failures: VerificationFailures = new VerificationFailures();
  readonly inFlightTracker: InFlightTracker = new InFlightTracker();
  readonly events: EventEmitter<MockEvents> = new EventEmitter<MockEvents>().setMaxListeners(0);
  /** The stubs from `mock.stub()`, which take precedence over every scenario. */
  readonly testStubs: StubSet = new StubSet();
  /** The values that features have registered for inclusion in snapshots. */
  readonly snapshotStates: Set<SnapshotState<unknown>> = new Set();
  selectedScenario: Scenario;
  /** Applied to each mapping that sets no delay. */
  globalDelays: DelaySettings = {};
  /** Responds to a request that no stub matches, instead of the 404. */
  fallbackResponder: Responder | undefined;
  upgradeResolver: UpgradeResolver | undefined;
  responseInterceptor: ResponseInterceptor | undefined;
  /** While this is above 0, error responses omit diagnostics. */
  diagnosticsSuppressionCount: number = 0;

  constructor(options: EngineOptions, workspace: Workspace | undefined) {
    this.options = options;
    this.journal = new Journal(options.journalLimit);
    this.compiler = new StubCompiler(this.stubState, options.templating);
    this.scenarios = new ScenarioRegistry(workspace, this.compiler, options);
    this.selectedScenario = this.scenarios.get(options.scenario);
  }

  /** Returns the scenario called `name`, or the selected one if `name` is `undefined`. */
  resolveScenario(name: string | undefined): Scenario {
    return name === undefined ? this.selectedScenario : this.scenarios.get(name);
  }

  selectScenario(name: string): void {
    this.selectedScenario = this.scenarios.get(name);
  }

  /** Changes no state, but a user's `where` predicate may throw. */
  findStub(request: MockRequest, scenario: Scenario): Stub | undefined {
    return this.testStubs.find(request, matchesRequest) ?? scenario.findStub(request);
  }

  /** A predicate that throws counts as a match, so that `handleRequest` reports its error. */
  hasMatchingStub(request: MockRequest, scenario: Scenario): boolean {
    try {
      return this.findStub(request, scenario) !== undefined;
    } catch {
      return true;
    }
  }

  /** The test's stubs and those of the inheritance chain of `scenario`, in order of precedence. */
  listStubs(scenario: ScenarioView): Stub[] {
    return [...[...this.testStubs].sort(compareByPrecedence), ...scenario.listActiveStubs()];
  }

  /** Whether the response to `request` may explain a failure, which discloses mappings. */
  canExposeDiagnostics(request: MockRequest): boolean {
    return request.isLocal && this.diagnosticsSuppressionCount === 0;
  }

  /** Records a failure for the next verification. `message` must be masked. */
  reportFailure(kind: FailureKind, message: string): void {
    if (kind !== 'unmatched' || this.options.onUnmatched === 'fail')
      this.failures.add(kind, message);
    this.events.emit('failure', kind, message);
  }
}
