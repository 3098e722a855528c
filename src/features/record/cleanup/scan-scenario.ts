import type { ScenarioView } from '../../../core/stubs/scenario-view.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { isResourceStub } from '../../resources/attach.js';
import type { ProgressCallback } from '../progress.js';
import { MappingReplayer } from './mapping-replayer.js';
import {
  getRequestKey,
  getStaticBody,
  hasSameResponse,
  toRecordedSequences,
} from './recorded-sequence.js';
import type { RecordedSample, RecordedSequence } from './recorded-sequence.js';
import { createSampleRequest } from './sample-request.js';

/** The behavior of a scenario before the cleanup. */
export interface ScenarioScanResult {
  /** The stubs that the scenario itself defines, oldest first. */
  stubs: Stub[];
  /** The stubs of each ancestor scenario, oldest first. */
  inheritedStubs: Stub[][];
  /** Every request that can be reconstructed from a mapping, with the stub that responds to it. */
  samples: RecordedSample[];
  sequences: RecordedSequence[];
  /** Maps each shadowed stub to the stub with the same request pattern that shadows it. */
  duplicates: Map<Stub, Stub>;
  /** State machines with the same response in every state, keyed by the stub that replaces them. */
  constantSequences: Map<Stub, RecordedSequence>;
}

export function scanScenario(
  scenario: ScenarioView,
  onProgress: ProgressCallback | undefined,
): ScenarioScanResult {
  const [stubs = [], ...inheritedStubs] = scenario.inheritanceChain.map((layer) =>
    layer
      .listOwnStubs()
      .filter((stub) => !isResourceStub(stub))
      .sort((left, right) => left.order - right.order),
  );
  const replayer = new MappingReplayer<Stub>('never');
  for (const [depth, layer] of [stubs, ...inheritedStubs].entries())
    for (const stub of layer) replayer.addStub(stub, stub, depth);
  const allStubs = [...stubs, ...inheritedStubs.flat()];
  const samples: RecordedSample[] = [];
  const localSamples: RecordedSample[] = [];
  const duplicates = new Map<Stub, Stub>();
  for (const [index, stub] of allStubs.entries()) {
    onProgress?.('Reading', index + 1, allStubs.length);
    const request = createSampleRequest(stub);
    if (!request) continue;
    const sample = { stub, request, body: getStaticBody(stub, scenario) };
    const matchedStub = replayer.findMatch(sample)?.tag as Stub;
    const isLocal = index < stubs.length;
    if (matchedStub === stub) {
      samples.push(sample);
      if (isLocal) localSamples.push(sample);
    } else if (isLocal && isDuplicate(stub, matchedStub)) duplicates.set(stub, matchedStub);
    else if (stub.mapping.scenarioName === undefined)
      samples.push({ stub: matchedStub, request, body: getStaticBody(matchedStub, scenario) });
  }
  const constantSequences = new Map<Stub, RecordedSequence>();
  const sequences = toRecordedSequences(localSamples, allStubs).map(
    (sequence): RecordedSequence => {
      if (
        sequence.length === 1 ||
        !sequence.every((sample) => hasSameResponse(sample, sequence[0]))
      )
        return sequence;
      constantSequences.set(sequence[0].stub, sequence);
      return [sequence[0]];
    },
  );
  return { stubs, inheritedStubs, samples, sequences, duplicates, constantSequences };
}

function isDuplicate(stub: Stub, matchedStub: Stub): boolean {
  const isStateless =
    stub.mapping.scenarioName === undefined && matchedStub.mapping.scenarioName === undefined;
  return isStateless && getRequestKey(stub) === getRequestKey(matchedStub);
}
