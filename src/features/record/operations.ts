import type { FeatureHost } from '../../control/feature-host.js';
import type { OperationContext } from '../../control/operation-context.js';
import { createCleanedScenario } from './cleanup/create-cleaned-scenario.js';
import type { CleanupOptions, CleanupReport } from './cleanup/create-cleaned-scenario.js';
import { parseTargetUrl } from './recorder.js';
import { RecordingSession } from './recording-session.js';
import type { RecordingSessionOptions, RecordingSessionResult } from './recording-session.js';

export interface RecordingOptions extends RecordingSessionOptions {
  /** Returned in the result, for a client that selects the format when it starts the recording. */
  outputFormat: 'FULL' | 'IDS';
}

export interface RecordingResult
  extends RecordingSessionResult, Pick<RecordingOptions, 'outputFormat'> {}

interface RecordingState {
  activeRecording: { session: RecordingSession; options: RecordingOptions } | undefined;
  hasStarted: boolean;
}

/** A recording that is still running when the mock stops is saved, as after Ctrl-C. */
function createRecordingState(host: FeatureHost): RecordingState {
  const state: RecordingState = { activeRecording: undefined, hasStarted: false };
  host.onStop(() => void state.activeRecording?.session.finish());
  return state;
}

/** Proxies requests to `targetBaseUrl`. As in WireMock, a second start is ignored. */
export function startRecording(
  context: OperationContext,
  targetBaseUrl: string,
  options: RecordingOptions,
): void {
  const state = context.host.getFeatureState(createRecordingState);
  const baseUrl = parseTargetUrl(targetBaseUrl, 'targetBaseUrl');
  if (state.activeRecording?.session.isForwarding) return;
  const session = new RecordingSession(context, options);
  session.startForwarding(baseUrl);
  state.activeRecording = { session, options };
  state.hasStarted = true;
}

/** Activates the recorded mappings. Returns `undefined` if no recording is running. */
export function stopRecording({ host }: OperationContext): RecordingResult | undefined {
  const state = host.getFeatureState(createRecordingState);
  if (!state.activeRecording) return undefined;
  const { session, options } = state.activeRecording;
  const result = session.finish();
  state.activeRecording = undefined;
  return { ...result, outputFormat: options.outputFormat };
}

export function getRecordingStatus({
  host,
}: OperationContext): 'Recording' | 'Stopped' | 'NeverStarted' {
  const { activeRecording, hasStarted } = host.getFeatureState(createRecordingState);
  if (activeRecording?.session.isForwarding) return 'Recording';
  return hasStarted ? 'Stopped' : 'NeverStarted';
}

/** Converts the journal's exchanges that pass `filter` into mappings. */
export function recordJournal(
  context: OperationContext,
  options: RecordingOptions,
  filter: { ids: readonly string[] | undefined; proxiedOnly: boolean; requireComplete: boolean },
): RecordingResult {
  const session = new RecordingSession(context, options);
  const ids = filter.ids && new Set(filter.ids);
  const exchanges = context.host.journal
    .selectEntries({
      scenarioName: context.pinnedScenarioName,
      requireComplete: filter.requireComplete,
    })
    .filter((exchange) => !ids || ids.has(exchange.id));
  session.addJournalExchanges(exchanges, filter.proxiedOnly);
  return { ...session.finish(), outputFormat: options.outputFormat };
}

export function cleanUpScenario(
  { host }: OperationContext,
  options: Pick<CleanupOptions, 'target' | 'dryRun'>,
): CleanupReport {
  return createCleanedScenario(host, options);
}
