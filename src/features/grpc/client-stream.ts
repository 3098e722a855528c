import type { MockRequest } from '../../core/match/mock-request.js';
import type { Stub } from '../../core/stubs/stub.js';
import { getHeaderValues, toRawHeaders } from '../../support/headers.js';
import { LIMITS } from '../../support/limits.js';
import type { Call, CallResult } from './call.js';
import { createSizeError } from './frames.js';
import { readMessageStream } from './read-messages.js';
import { CallError, STATUS_NAME_HEADER } from './status.js';

/** The requests of a client stream, by the body of the one that a stub responds to. */
const requestsByBody = new WeakMap<Uint8Array, readonly MockRequest[]>();

/** Returns `undefined` unless `body` is from a client stream. */
export function listStreamMessages(body: Uint8Array): unknown[] | undefined {
  return requestsByBody.get(body)?.map((request) => request.body?.json.value);
}

/**
 * Journals each message when the client ends the stream. Only one is dispatched, so that `times`
 * and state machines count calls.
 */
export async function handleClientStream(call: Call): Promise<CallResult> {
  const requests = await call.lifetime.waitFor(readRequests(call));
  const selected = selectRequest(call, requests) ?? requests[0];
  if (!selected) return call.dispatchRequest(call.createMessageRequest());
  requestsByBody.set(selected.rawBody, requests);
  let result: ReturnType<Call['dispatchRequest']> | undefined;
  for (const request of requests) {
    if (request === selected) result = call.dispatchRequest(request);
    else call.host.journalRequest(request, call.context);
  }
  return result as NonNullable<typeof result>;
}

async function readRequests(call: Call): Promise<MockRequest[]> {
  const requests: MockRequest[] = [];
  let byteCount = 0;
  for await (const payload of readMessageStream(call)) {
    byteCount += payload.length;
    if (byteCount > LIMITS.bodyBytes) throw createSizeError('The total of its messages');
    if (requests.push(call.createMessageRequest(payload)) > LIMITS.grpcClientMessages) {
      throw new CallError(
        'RESOURCE_EXHAUSTED',
        `Its stream exceeds the limit of ${LIMITS.grpcClientMessages} messages. Send fewer.`,
      );
    }
  }
  return requests;
}

/** As in WireMock: the first request whose stub responds OK, or else the last that has a stub. */
function selectRequest(call: Call, requests: readonly MockRequest[]): MockRequest | undefined {
  let selected: MockRequest | undefined;
  for (const request of requests) {
    try {
      const stub = call.host.stubs.findMatching(request, call.context.scenarioName);
      if (stub) selected = request;
      if (stub && respondsOk(stub)) break;
    } catch {
      // A `where` predicate has thrown. The engine reports that when it matches `request`.
      return request;
    }
  }
  return selected;
}

function respondsOk({ mapping: { response } }: Stub): boolean {
  const [name] = getHeaderValues(toRawHeaders(response.headers), STATUS_NAME_HEADER);
  return name === undefined ? (response.status ?? 200) < 300 : name === 'OK';
}
