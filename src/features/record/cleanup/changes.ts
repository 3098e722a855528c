import type { Stub } from '../../../core/stubs/stub.js';
import { describeRoute } from '../../../formats/wiremock/describe-route.js';
import { maskText } from '../../../support/mask.js';
import { formatCount, truncate } from '../../../support/text.js';
import type { GeneralMappingFile } from './general-mapping-files.js';
import type { RecordedSequence } from './recorded-sequence.js';
import type { VerifiedMappings } from './replay-verifier.js';
import type { ScenarioScanResult } from './scan-scenario.js';

export interface CleanupChange {
  change: 'generalised' | 'kept specific' | 'merged';
  mapping: string;
  why: string;
  /**
   * Only for `generalised`: the new file, the first routes that it replaces, and its echoed values.
   */
  file?: string;
  replaces?: string[];
  templates?: string[];
}

const MAX_DISPLAYED_REPLACED_ROUTES = 5;

function formatMaskedRoute({ mapping }: Stub): string {
  return truncate(maskText(describeRoute(mapping.request)), 200);
}

/** Lists the general mappings first, because a preview may be truncated. */
export function describeChanges(
  { duplicates, constantSequences }: ScenarioScanResult,
  { generalFiles, replacedStubs, failureReasons }: VerifiedMappings,
): CleanupChange[] {
  const reasonBySpecificStub = new Map<Stub, string>();
  for (const { generalization, title } of generalFiles) {
    for (const sequence of generalization.exceptionSequences) {
      reasonBySpecificStub.set(
        sequence[0].stub,
        `${describeDifference(sequence, generalization.representative)}, so it wins over ${maskText(title)}`,
      );
    }
  }
  for (const [stub, reason] of failureReasons)
    if (!replacedStubs.has(stub)) reasonBySpecificStub.set(stub, reason);
  const createChange = (kind: CleanupChange['change'], stub: Stub, why: string): CleanupChange => ({
    change: kind,
    mapping: formatMaskedRoute(stub),
    why,
  });
  return [
    ...generalFiles.map((file) => describeGeneralFile(file, replacedStubs)),
    ...[...reasonBySpecificStub].map(([stub, why]) => createChange('kept specific', stub, why)),
    ...[...duplicates.keys()].map((stub) =>
      createChange('merged', stub, 'another mapping for the same request always took precedence'),
    ),
    ...[...constantSequences].map(([stub, { length }]) =>
      createChange('merged', stub, `its ${length} states all returned the same response`),
    ),
  ];
}

function describeDifference(sequence: RecordedSequence, representative: RecordedSequence): string {
  const getStatus = ([{ stub }]: RecordedSequence): number => stub.mapping.response.status ?? 200;
  if (getStatus(sequence) !== getStatus(representative))
    return `it responds with ${getStatus(sequence)} and not ${getStatus(representative)}`;
  return sequence.length > 1
    ? 'its response changes between requests'
    : 'its response has different data';
}

function describeGeneralFile(
  file: GeneralMappingFile,
  replacedStubs: ReadonlyMap<Stub, GeneralMappingFile>,
): CleanupChange {
  const { coveredSequences, variableValues, echoDescriptions } = file.generalization;
  const stubs = coveredSequences
    .map(([{ stub }]) => stub)
    .filter((stub) => replacedStubs.get(stub) === file);
  const reasons = variableValues.map(
    ({ label, format }) =>
      `${label} is ${format ? `${format.kind === 'id' ? 'an' : 'a'} ${format.kind}` : 'echoed'}`,
  );
  return {
    change: 'generalised',
    mapping: maskText(file.title),
    why: `${truncate(reasons.join(', '), 400)}; it responds to ${formatCount(stubs.length, 'recorded request')}`,
    file: `mappings/${file.name}`,
    replaces: stubs.slice(0, MAX_DISPLAYED_REPLACED_ROUTES).map(formatMaskedRoute),
    templates: echoDescriptions.slice(0, 50).map(maskText),
  };
}
