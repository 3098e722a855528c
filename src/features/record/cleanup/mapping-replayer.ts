import type { MappingSource } from '../../../core/mapping/mapping-source.js';
import type { TemplatingMode } from '../../../core/respond/responder.js';
import type { BodyFileReader, MockResponse } from '../../../core/respond/response.js';
import { StubSet } from '../../../core/stubs/stub-set.js';
import { StubState } from '../../../core/stubs/stub-state.js';
import { matchesRequest, StubCompiler } from '../../../core/stubs/stub.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { catchMockwrightError } from '../../../support/errors.js';
import { isPromise } from '../../../support/promises.js';
import type { RecordedSample } from './recorded-sequence.js';

/** Matches requests in isolation, without changing the running mock's states or journal. */
export class MappingReplayer<Tag> {
  readonly #stubState = new StubState();
  readonly #compiler: StubCompiler;
  /** Index 0 is the scenario; its ancestors follow in inheritance order. */
  readonly #layers: StubSet[] = [];
  readonly #tags = new Map<Stub, Tag>();

  constructor(templating: TemplatingMode) {
    this.#compiler = new StubCompiler(this.#stubState, templating);
  }

  /** Stubs must be added oldest first. `findMatch` returns `tag` with the matching stub. */
  addStub(
    { mapping, source, statelessMatchers, templating }: Stub,
    tag: Tag,
    layerIndex: number,
  ): void {
    const order = this.#compiler.allocateOrder();
    this.#putStub(
      this.#compiler.createStub({ mapping, source, statelessMatchers, templating, order }),
      tag,
      layerIndex,
    );
  }

  addMapping(value: unknown, source: MappingSource, tag: Tag): void {
    this.#putStub(this.#compiler.compile(value, source), tag, 0);
  }

  /**
   * Returns the stub that matches the sample's request, in the state that the sample's stub
   * requires.
   */
  findMatch({ stub: { mapping }, request }: RecordedSample): { stub: Stub; tag: Tag } | undefined {
    const { scenarioName, requiredScenarioState } = mapping;
    this.#stubState.machineStates.clear();
    if (scenarioName !== undefined && requiredScenarioState !== undefined) {
      this.#stubState.machineStates.set(scenarioName, requiredScenarioState);
    }
    for (const layer of this.#layers) {
      const stub = layer?.find(request, matchesRequest);
      if (stub) return { stub, tag: this.#tags.get(stub) as Tag };
    }
    return undefined;
  }

  #putStub(stub: Stub, tag: Tag, layerIndex: number): void {
    (this.#layers[layerIndex] ??= new StubSet()).put(stub);
    this.#tags.set(stub, tag);
  }
}

const NEVER_ABORTED_SIGNAL = new AbortController().signal;

/** Renders a static or templated response. Returns `undefined` if rendering fails. */
export function renderResponse(
  stub: Stub,
  { request }: RecordedSample,
  files: BodyFileReader,
): MockResponse | undefined {
  const result = catchMockwrightError(() =>
    stub.respond({
      request,
      bodyFiles: files,
      signal: NEVER_ABORTED_SIGNAL,
      resetSignal: NEVER_ABORTED_SIGNAL,
      reportError() {},
      addJournalBytes() {},
    }),
  );
  return !result || isPromise(result) || result.fault ? undefined : result;
}
