import type { FeatureHost } from '../../control/feature-host.js';
import type { OperationContext } from '../../control/operation-context.js';
import type { Exchange } from '../../core/journal/exchange.js';
import type { MappingSource } from '../../core/mapping/mapping-source.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import { compileRequestPattern } from '../../core/match/request-pattern.js';
import type { ProxiedResponse } from '../../core/respond/proxy.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { Stub } from '../../core/stubs/stub.js';
import type { RequestPattern, StubMapping } from '../../formats/wiremock/types.js';
import type { RecordingRules } from '../../storage/settings/record-option.js';
import { log } from '../../support/log.js';
import { createCapture } from './capture.js';
import { Recorder } from './recorder.js';
import type { CaptureSink } from './recorder.js';
import { addContentIds, RecordingWriter } from './recording-writer.js';
import { Recording } from './recording.js';
import { createRecordingSummary, formatRecordingSummary, SkippedRequests } from './summary.js';
import type { MappingRules } from './to-recorded-requests.js';

export interface RecordingSessionOptions
  extends RecordingRules, Omit<MappingRules, keyof RecordingRules> {
  /** Only the requests that match it are recorded. */
  requestPattern: RequestPattern;
  /** If false, the mappings stay in memory even on a mock that writes files. */
  persist: boolean;
}

export interface RecordingSessionResult {
  mappings: StubMapping[];
  redacted: string[];
}

const ADMIN_RECORDING_SOURCE: MappingSource = {
  kind: 'memory',
  label: 'recorded through the admin API',
};
const NULL_SINK: CaptureSink = { add() {}, skip() {} };

/** Collects exchanges on a running mock. `finish` converts them to mappings and activates those. */
export class RecordingSession {
  readonly #host: FeatureHost;
  readonly #scenario: ScenarioView;
  readonly #statelessMatchers: readonly RequestMatcher[];
  readonly #writer: RecordingWriter | undefined;
  readonly #recording: Recording;
  readonly #skippedRequests = new SkippedRequests();
  #proxyStub: Stub | undefined;

  constructor({ host, scenario }: OperationContext, options: RecordingSessionOptions) {
    const directory =
      options.persist && host.destination === 'files' ? scenario.directory : undefined;
    this.#host = host;
    this.#scenario = scenario;
    this.#statelessMatchers = compileRequestPattern(options.requestPattern);
    this.#writer = directory && new RecordingWriter(directory);
    this.#recording = new Recording({ ...options, inlineAllBodies: !directory });
  }

  /** False before `startForwarding`, and after a reset or `finish` has removed the proxy stub. */
  get isForwarding(): boolean {
    return this.#proxyStub !== undefined && this.#scenario.ownsStub(this.#proxyStub);
  }

  /**
   * Adds a proxy stub for `baseUrl`. As in WireMock, it is the newest mapping, so only an existing
   * mapping with a higher priority takes precedence.
   */
  startForwarding(baseUrl: string): void {
    const { compiler } = this.#host.stubs;
    const recorder = new Recorder(baseUrl);
    const sink: CaptureSink = {
      add: (capture, order) => this.#recording.add(capture, order),
      skip: (reason, request) => this.#skippedRequests.add(reason, request),
    };
    this.#proxyStub = compiler.createStub({
      mapping: { request: { method: 'ANY' }, response: { proxyBaseUrl: baseUrl } },
      source: { kind: 'memory', label: 'the recording in progress' },
      statelessMatchers: [],
      order: compiler.allocateOrder(),
      templating: 'never',
      respond: (context) =>
        recorder.forward(
          context,
          matchesAll(this.#statelessMatchers, context.request) ? sink : NULL_SINK,
        ),
    });
    this.#host.stubs.putInMemory(this.#scenario, this.#proxyStub);
  }

  /**
   * Adds the `exchanges` that have a complete response; if `proxiedOnly`, only the proxied ones.
   */
  addJournalExchanges(exchanges: readonly Exchange[], proxiedOnly: boolean): void {
    for (const { request, result, stub, isUnmatched } of exchanges) {
      if (!result || result.fault || isUnmatched || !matchesAll(this.#statelessMatchers, request))
        continue;
      const { bodyState } = result as Partial<ProxiedResponse>;
      const baseUrl = stub?.mapping.response.proxyBaseUrl?.replace(/\/$/, '');
      const isComplete = bodyState
        ? bodyState === 'complete'
        : !proxiedOnly && !baseUrl && !result.chunks;
      if (isComplete)
        this.#recording.add(
          createCapture(request, result, baseUrl ?? `${request.scheme}://${request.host}`),
        );
    }
  }

  /**
   * Activates the mappings and removes the proxy stub. If it throws, the session keeps its captures
   * and continues.
   */
  finish(): RecordingSessionResult {
    const mappings = this.#writer
      ? this.#saveAndLoadMappings(this.#writer)
      : this.#loadMappingsInMemory();
    if (this.#proxyStub) this.#host.stubs.deactivate(this.#scenario, this.#proxyStub);
    for (const { scenarioName } of mappings) {
      if (scenarioName !== undefined) this.#host.stubs.resetMachineState(scenarioName);
    }
    return { mappings, redacted: [...this.#recording.redactor.locations].sort() };
  }

  #saveAndLoadMappings(writer: RecordingWriter): StubMapping[] {
    writer.save(this.#recording.toRecordedRequests());
    const savedFiles = writer.files.filter(({ outcome }) => outcome !== 'edited');
    for (const { name } of savedFiles)
      this.#host.stubs.loadFile(this.#scenario, name, writer.directory.readMappingFile(name));
    log(
      'INFO',
      formatRecordingSummary(
        createRecordingSummary(this.#recording, writer, this.#skippedRequests),
      ),
    );
    return savedFiles.flatMap(({ mappings }) => mappings);
  }

  #loadMappingsInMemory(): StubMapping[] {
    const { stubs } = this.#host;
    const mappings = this.#recording
      .toRecordedRequests()
      .flatMap((recordedRequest) => addContentIds(recordedRequest.mappings, this.#scenario.name));
    const compiledStubs = mappings.map((mapping) =>
      stubs.compiler.compile(mapping, ADMIN_RECORDING_SOURCE),
    );
    for (const stub of compiledStubs) stubs.putInMemory(this.#scenario, stub);
    return mappings;
  }
}
