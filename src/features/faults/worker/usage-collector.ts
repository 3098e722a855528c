import { isDecodedMessage } from '../../../formats/grpc.js';
import type { MockResponse, ResponseResult } from '../../../core/respond/response.js';
import type { OperationUsage } from '../run-types.js';
import { listFailureVariants } from '../variants/failure-variants.js';
import type { Call } from './call.js';
import { getRequestIdentity } from './request-identity.js';

/** The variants of an operation come from this many of its responses in one test. */
const MAX_SAMPLED_RESPONSES = 5;

interface OperationCalls {
  firstCall: Call;
  callCount: number;
  countsBySignature: Map<string, number>;
  responses: Set<MockResponse>;
}

export function isSuccess(result: ResponseResult): result is MockResponse {
  return !result.fault && result.status >= 200 && result.status < 300;
}

export function canTruncate({ request }: Call, { body }: MockResponse): boolean {
  return request.method !== 'HEAD' && body.length > 1;
}

/** Collects the operations that one test calls, and the variants that apply to each. */
export class UsageCollector {
  readonly #callsByOperation = new Map<string, OperationCalls>();

  addCall(call: Call): void {
    if (!call.isMatched || call.request.method === 'OPTIONS') return;
    // The variants are HTTP responses, and gRPC reports its errors in trailers.
    const { contentType, rawHeaders } = call.request;
    if (contentType.startsWith('application/grpc') || isDecodedMessage(rawHeaders)) return;
    const calls = this.#callsByOperation.getOrInsertComputed(call.operation, () => ({
      firstCall: call,
      callCount: 0,
      countsBySignature: new Map(),
      responses: new Set(),
    }));
    const { signature } = getRequestIdentity(call.request);
    calls.callCount++;
    calls.countsBySignature.set(signature, (calls.countsBySignature.get(signature) ?? 0) + 1);
  }

  addResult({ operation }: Call, result: ResponseResult): void {
    const responses = this.#callsByOperation.get(operation)?.responses;
    if (responses && responses.size < MAX_SAMPLED_RESPONSES && isSuccess(result))
      responses.add(result);
  }

  /** Sorted by operation, because the order of concurrent requests varies between runs. */
  listUsages(includesVariants: boolean): OperationUsage[] {
    return [...this.#callsByOperation]
      .toSorted(([left], [right]) => (left < right ? -1 : 1))
      .map(([operation, calls]) => ({
        operation,
        route: calls.firstCall.documentedOperation?.route ?? operation,
        callCount: calls.callCount,
        repeatCount: calls.countsBySignature.values().reduce((max, count) => Math.max(max, count)),
        callFrames: calls.firstCall.getFrames().filter(({ origin }) => origin === 'app'),
        variants: includesVariants ? listVariants(calls) : [],
      }));
  }
}

function listVariants({ firstCall, responses }: OperationCalls): OperationUsage['variants'] {
  const { documentedOperation } = firstCall;
  const editVariants = [...responses]
    .filter(({ chunks }) => !chunks)
    .flatMap((response) => documentedOperation?.listEditVariants(response) ?? []);
  return [
    ...listFailureVariants(
      responses.values().some((response) => canTruncate(firstCall, response)),
      documentedOperation?.errors,
    ),
    ...new Map(editVariants.map((variant) => [variant.name, variant])).values(),
  ];
}
