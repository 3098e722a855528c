import { DEFAULT_PRIORITY } from '../../../core/mapping/defaults.js';
import type { TemplatingMode } from '../../../core/respond/responder.js';
import type { ScenarioView } from '../../../core/stubs/scenario-view.js';
import type { Stub } from '../../../core/stubs/stub.js';
import type { StubMapping } from '../../../formats/wiremock/types.js';
import { MappingFile } from '../../../storage/mapping-file.js';
import { MockwrightError } from '../../../support/errors.js';
import type { ProgressCallback } from '../progress.js';
import { serializeMappingFile } from '../serialize-mapping-file.js';
import { omitStateFields, toGeneralMappingFiles } from './general-mapping-files.js';
import type { GeneralMappingFile } from './general-mapping-files.js';
import { MappingReplayer, renderResponse } from './mapping-replayer.js';
import { proposeGeneralizations } from './propose-generalizations.js';
import type { RecordedSample, RecordedSequence } from './recorded-sequence.js';
import { toRetainedMappingFiles } from './retained-mapping-files.js';
import type { ScenarioScanResult } from './scan-scenario.js';

/** The cleaned mappings, verified to reproduce every recorded response. */
export interface VerifiedMappings {
  /** The mapping files, exactly as they were replayed. */
  files: MappingFile[];
  generalFiles: GeneralMappingFile[];
  /** Maps each replaced recorded stub to the file of the general mapping that replaces it. */
  replacedStubs: Map<Stub, GeneralMappingFile>;
  /** Maps each recorded stub whose request failed a replay to the reason. */
  failureReasons: Map<Stub, string>;
}

type ReplayTag = Stub | GeneralMappingFile;

/**
 * Replays every sample against the serialized cleaned files. If a response differs, the responsible
 * change is reverted and the replay restarts. Each iteration reverts at least one change, so the
 * worst case is the original mappings.
 */
export class ReplayVerifier {
  readonly #scenario: ScenarioView;
  readonly #scanResult: ScenarioScanResult;
  readonly #templating: TemplatingMode;
  readonly #generalFiles: Set<GeneralMappingFile>;
  readonly #replacedStubs = new Map<Stub, GeneralMappingFile>();
  readonly #failureReasons = new Map<Stub, string>();
  /** The sequence of each stub. A constant sequence is represented by its first sample alone. */
  readonly #sequenceByStub = new Map<Stub, RecordedSequence>();

  constructor(scenario: ScenarioView, scanResult: ScenarioScanResult, templating: TemplatingMode) {
    this.#scenario = scenario;
    this.#scanResult = scanResult;
    this.#templating = templating;
    for (const sequence of scanResult.sequences) {
      for (const { stub } of scanResult.constantSequences.get(sequence[0].stub) ?? sequence)
        this.#sequenceByStub.set(stub, sequence);
    }
    const maxPriority = scanResult.sequences.reduce(
      (max, [{ stub }]) => Math.max(max, stub.priority),
      DEFAULT_PRIORITY,
    );
    this.#generalFiles = new Set(
      toGeneralMappingFiles(proposeGeneralizations(scanResult.sequences), maxPriority),
    );
    for (const file of this.#generalFiles) {
      for (const { stub } of file.generalization.coveredSequences.flat())
        this.#replacedStubs.set(stub, file);
    }
  }

  verifyMappings(onProgress: ProgressCallback | undefined): VerifiedMappings {
    const { samples } = this.#scanResult;
    for (;;) {
      const { files, replayer } = this.#buildReplayer();
      const previousChangeCount = this.#countChanges();
      let failedSample: RecordedSample | undefined;
      for (const [index, sample] of samples.entries()) {
        onProgress?.('Replaying', index + 1, samples.length);
        const match = replayer.findMatch(sample);
        const failureReason = this.#getFailureReason(sample, match);
        if (failureReason === undefined) continue;
        failedSample = sample;
        this.#revertChange(sample.stub, match?.tag, failureReason);
      }
      if (!failedSample)
        return {
          files,
          generalFiles: [...this.#generalFiles],
          replacedStubs: this.#replacedStubs,
          failureReasons: this.#failureReasons,
        };
      if (previousChangeCount === this.#countChanges()) {
        throw new MockwrightError(
          `The cleanup cannot preserve the response of ${failedSample.stub.title}, so nothing was written. Look for another mapping that matches the same request.`,
        );
      }
    }
  }

  /**
   * Returns the first stub of the sequence if `stub` is in a constant sequence, otherwise `stub`.
   */
  #getEffectiveStub(stub: Stub): Stub {
    const firstStub = this.#sequenceByStub.get(stub)?.[0].stub;
    return firstStub && this.#scanResult.constantSequences.has(firstStub) ? firstStub : stub;
  }

  #countChanges(): number {
    return (
      this.#generalFiles.size + this.#replacedStubs.size + this.#scanResult.constantSequences.size
    );
  }

  #buildReplayer(): { files: MappingFile[]; replayer: MappingReplayer<ReplayTag> } {
    const { stubs, inheritedStubs, duplicates, constantSequences } = this.#scanResult;
    const retainedStubs = stubs.filter(
      (stub) =>
        !duplicates.has(stub) &&
        !this.#replacedStubs.has(stub) &&
        this.#getEffectiveStub(stub) === stub,
    );
    const getMapping = (stub: Stub): StubMapping =>
      constantSequences.has(stub) ? omitStateFields(stub.mapping) : stub.mapping;
    const replayer = new MappingReplayer<ReplayTag>(this.#templating);
    const loadFile = (
      name: string,
      mappings: readonly StubMapping[],
      getTag: (index: number) => ReplayTag,
    ): MappingFile => {
      const file = new MappingFile(
        name,
        `the cleaned mappings/${name}`,
        serializeMappingFile(mappings),
      );
      file.values.forEach((value, index) =>
        replayer.addMapping(value, { kind: 'file', file, index }, getTag(index)),
      );
      return file;
    };
    const plannedFiles = [
      ...[...this.#generalFiles].map((file) => ({ ...file, getTag: (): ReplayTag => file })),
      ...toRetainedMappingFiles(retainedStubs, getMapping).map((file) => ({
        ...file,
        getTag: (index: number) => file.stubs[index] as ReplayTag,
      })),
    ].sort(compareByLoadOrder);
    for (const [depth, layer] of inheritedStubs.entries())
      for (const stub of layer) replayer.addStub(stub, stub, depth + 1);
    return {
      files: plannedFiles.map(({ name, mappings, getTag }) => loadFile(name, mappings, getTag)),
      replayer,
    };
  }

  #getFailureReason(
    sample: RecordedSample,
    match: { stub: Stub; tag: ReplayTag } | undefined,
  ): string | undefined {
    const effectiveStub = this.#getEffectiveStub(sample.stub);
    if (match?.tag === effectiveStub) return undefined;
    if (!match || !('generalization' in match.tag))
      return 'another mapping would match its request';
    const { generalization, bodies } = match.tag;
    const isStateful =
      generalization.representative.length > 1 ||
      this.#sequenceByStub.get(effectiveStub)?.length !== 1;
    if (isStateful && this.#sequenceByStub.get(effectiveStub) !== generalization.representative)
      return 'it would lose its state machine';
    const response = renderResponse(match.stub, sample, {
      readBodyFile: (name) => bodies.get(name) ?? this.#scenario.readBodyFile(name),
    });
    const status = sample.stub.mapping.response.status ?? 200;
    if (response && response.status !== status)
      return `its status is ${status}, and not ${response.status}`;
    const isBodiless = status === 204 || status === 304;
    if (response && sample.body && (isBodiless || response.body.equals(sample.body)))
      return undefined;
    return this.#replacedStubs.get(effectiveStub) === match.tag
      ? 'a template would not reproduce its body exactly'
      : 'a general mapping would return a different body';
  }

  #revertChange(stub: Stub, matchedTag: ReplayTag | undefined, failureReason: string): void {
    const effectiveStub = this.#getEffectiveStub(stub);
    const file = this.#replacedStubs.get(effectiveStub);
    this.#failureReasons.set(effectiveStub, failureReason);
    if (file && file.generalization.representative !== this.#sequenceByStub.get(effectiveStub))
      this.#replacedStubs.delete(effectiveStub);
    else if (file) this.#dropGeneralFile(file);
    else if (
      matchedTag &&
      'generalization' in matchedTag &&
      !this.#sequenceByStub.has(effectiveStub)
    )
      this.#dropGeneralFile(matchedTag);
    else if (matchedTag && !('generalization' in matchedTag))
      this.#scanResult.constantSequences.delete(matchedTag);
  }

  #dropGeneralFile(file: GeneralMappingFile): void {
    if (!this.#generalFiles.delete(file)) return;
    for (const { stub } of file.generalization.coveredSequences.flat())
      this.#replacedStubs.delete(stub);
  }
}

function compareByLoadOrder(
  left: { name: string; mappings: StubMapping[] },
  right: typeof left,
): number {
  const getInsertionIndex = ({ mappings }: typeof left): number =>
    mappings[0]?.insertionIndex ?? -1;
  return (
    getInsertionIndex(left) - getInsertionIndex(right) ||
    (left.name.replaceAll('/', '\0') < right.name.replaceAll('/', '\0') ? -1 : 1)
  );
}
