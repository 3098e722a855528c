import { START_STATE } from '../../../core/mapping/defaults.js';
import { getBodyFileName } from '../../../core/mapping/response-body.js';
import type { MockRequest } from '../../../core/match/mock-request.js';
import { getInlineBody } from '../../../core/respond/static-responder.js';
import type { ScenarioView } from '../../../core/stubs/scenario-view.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { stringifyExact } from '../../../formats/json/exact-json.js';

/** A recorded stub and a sample request that it responds to. */
export interface RecordedSample {
  stub: Stub;
  request: MockRequest;
  /** The static response body; `undefined` for a template, a proxy or a fault. */
  body: Buffer | undefined;
}

/** The static responses to one request: a single sample, or one per state in transition order. */
export type RecordedSequence = readonly [
  RecordedSample & { body: Buffer },
  ...(RecordedSample & { body: Buffer })[],
];

const STATIC_RESPONSE_FIELDS =
  /^(status|statusMessage|headers|body|jsonBody|base64Body|bodyFileName|fixedDelayMilliseconds)$/;

export function getRequestKey({ mapping }: Stub): string {
  return stringifyExact(mapping.request);
}

export function getStaticBody(
  { mapping, templating }: Stub,
  scenario: ScenarioView,
): Buffer | undefined {
  const { response, postServeActions = [], serveEventListeners = [] } = mapping;
  const isStatic =
    Object.entries(response).every(
      ([name, value]) =>
        STATIC_RESPONSE_FIELDS.test(name) ||
        value === undefined ||
        name === 'fromConfiguredStub' ||
        (Array.isArray(value) && value.length === 0),
    ) && Object.keys(postServeActions).length + serveEventListeners.length === 0;
  if (!isStatic) return undefined;
  const bodyFileName = getBodyFileName(response);
  const body =
    bodyFileName === undefined ? getInlineBody(response) : scenario.findBodyFile(bodyFileName);
  const isTemplate =
    templating === 'all' &&
    (body?.includes('{{') || JSON.stringify(response.headers ?? {}).includes('{{'));
  return isTemplate ? undefined : body;
}

export function hasSameResponse(left: RecordedSample, right: RecordedSample): boolean {
  const getStatus = ({ stub }: RecordedSample): number => stub.mapping.response.status ?? 200;
  return (
    getStatus(left) === getStatus(right) &&
    !!left.body &&
    !!right.body &&
    left.body.equals(right.body)
  );
}

/**
 * Groups `samples` into sequences. `stubs` must contain every stub of the scenario, so that a state
 * machine that spans several requests can be detected and omitted.
 */
export function toRecordedSequences(
  samples: readonly RecordedSample[],
  stubs: readonly Stub[],
): RecordedSequence[] {
  const stubCountByMachine = new Map<string | undefined, number>();
  for (const { mapping } of stubs)
    stubCountByMachine.set(
      mapping.scenarioName,
      (stubCountByMachine.get(mapping.scenarioName) ?? 0) + 1,
    );
  const samplesByMachine = new Map<string, RecordedSample[]>();
  const sequences: RecordedSample[][] = [];
  for (const sample of samples.filter(({ body }) => body !== undefined)) {
    const { scenarioName } = sample.stub.mapping;
    if (scenarioName === undefined) sequences.push([sample]);
    else samplesByMachine.getOrInsertComputed(scenarioName, () => []).push(sample);
  }
  for (const [name, machineSamples] of samplesByMachine) {
    const sequence = orderByStateTransition(machineSamples);
    if (sequence.length === stubCountByMachine.get(name)) sequences.push(sequence);
  }
  return sequences as unknown as RecordedSequence[];
}

/**
 * Returns the samples in transition order from `START_STATE`, or `[]` if the transitions form a
 * cycle, reach a missing state or involve another request.
 */
function orderByStateTransition(machineSamples: readonly RecordedSample[]): RecordedSample[] {
  const sampleByState = new Map(
    machineSamples.map((sample) => [sample.stub.mapping.requiredScenarioState, sample]),
  );
  const key = getRequestKey((machineSamples[0] as RecordedSample).stub);
  const sequence: RecordedSample[] = [];
  let state: string | undefined = START_STATE;
  while (state !== undefined) {
    const sample = sampleByState.get(state);
    if (!sample || getRequestKey(sample.stub) !== key) return [];
    sampleByState.delete(state);
    sequence.push(sample);
    state = sample.stub.mapping.newScenarioState;
  }
  return sequence;
}
