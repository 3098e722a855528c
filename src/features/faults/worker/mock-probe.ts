import type { FeatureHost } from '../../../control/feature-host.js';
import type { MockRequest } from '../../../core/match/mock-request.js';
import { compileResponder } from '../../../core/respond/responder.js';
import type { ResponderContext, ResponseResult } from '../../../core/respond/response.js';
import type { ResponseInterceptor } from '../../../core/stubs/response-interceptor.js';
import type { Stub } from '../../../core/stubs/stub.js';
import type { OperationFinder } from '../variants/documented-variants.js';
import type { Call } from './call.js';
import { inferOperationName } from './request-identity.js';
import { captureAsyncStack, listUserFrames } from './stack-parser.js';
import type { AsyncStack, StackParser } from './stack-parser.js';
import type { TestRecorder } from './test-recorder.js';

/** An SDK may put dozens of frames between the app and the request. */
const STACK_FRAME_COUNT = 60;

export interface ProbeOptions {
  parser: StackParser;
  findOperation: OperationFinder | undefined;
  /** `name` is that of the last test that started on the mock. */
  findTest(name: string | undefined): TestRecorder | undefined;
}

/** Passes the traffic of one mock to the `TestRecorder` of the running test. */
export class MockProbe implements ResponseInterceptor {
  readonly host: FeatureHost;
  readonly #options: ProbeOptions;
  /** Keyed by the announcement of a request, and then by the request. */
  readonly #callSites = new WeakMap<object, AsyncStack>();
  readonly #calls = new WeakMap<MockRequest, { call: Call; test: TestRecorder }>();
  readonly #openResponseSignals = new Set<AbortSignal>();
  #testName: string | undefined;

  constructor(host: FeatureHost, options: ProbeOptions) {
    this.host = host;
    this.#options = options;
    const onAnnounce = (announcement: object): void => {
      this.#callSites.set(announcement, captureAsyncStack(onAnnounce, STACK_FRAME_COUNT));
    };
    host.events
      .on('announce', onAnnounce)
      .on('claim', (announcement, request) => {
        this.#callSites.set(request, this.#callSites.get(announcement) ?? {});
      })
      .on('defer', ({ request }, _result, signal) => {
        this.#openResponseSignals.add(signal);
        this.#calls.get(request)?.test.deferredRequests.add(request);
      })
      .on('response', ({ request }) =>
        this.#calls.get(request)?.test.deferredRequests.delete(request),
      )
      .on('testStart', ({ name }) => (this.#testName = name));
    host.setResponseInterceptor(this);
  }

  get hasOpenResponses(): boolean {
    return this.#openResponseSignals.values().some(({ aborted }) => !aborted);
  }

  replaceStub(request: MockRequest, matchedStub: Stub | undefined): Stub | undefined {
    const { findOperation, parser } = this.#options;
    const test = this.#options.findTest(this.#testName);
    if (!test) return undefined;
    const documentedOperation = findOperation?.(request);
    const call: Call = {
      request,
      operation: documentedOperation?.name ?? inferOperationName(request, matchedStub),
      documentedOperation,
      isMatched: matchedStub !== undefined,
      getFrames: () => listUserFrames(parser.parseFrames(this.#callSites.get(request) ?? {})),
    };
    const response = test.selectFailure(call);
    if (!response) this.#calls.set(request, { call, test });
    return (
      response &&
      this.host.stubs.compiler.compile(
        { request: { method: 'ANY' }, response, metadata: { contract: false } },
        { kind: 'memory', label: 'mockwright faults' },
      )
    );
  }

  replaceResult(context: ResponderContext, result: ResponseResult): ResponseResult {
    const { call, test } = this.#calls.get(context.request) ?? {};
    const response = call && test?.editResult(call, result);
    if (response)
      return compileResponder({ request: {}, response }, 'never')(context) as ResponseResult;
    if (!result.fault && result.chunks) this.#openResponseSignals.add(context.signal);
    return result;
  }
}
