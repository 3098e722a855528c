import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { HandlerResult } from '../../core/request-context.js';
import { realSetImmediate } from '../../support/clock.js';
import { sendResult } from './send-response.js';

const seenSockets = new WeakSet<Socket>();
let pendingResults: [ServerResponse, HandlerResult][] = [];

/**
 * On a reused connection, defers `result` until every request that has arrived is read. Under load
 * that is faster than alternating between the engine and the kernel. Do not use it for a test's
 * mock, which the test may stop before the flush.
 */
export function sendResultBatched(response: ServerResponse, result: HandlerResult): void {
  const { socket, httpVersionMajor } = response.req;
  // An HTTP/2 session batches its writes itself.
  if (httpVersionMajor === 2) return sendResult(response, result);
  if (!seenSockets.has(socket)) {
    seenSockets.add(socket);
    // Node closes a connection as soon as the client half-closes it, so flush first.
    socket.prependListener('end', flushPendingResults);
    sendResult(response, result);
  } else if (pendingResults.push([response, result]) === 1) realSetImmediate(flushPendingResults);
}

function flushPendingResults(): void {
  const batch = pendingResults;
  pendingResults = [];
  for (const [response, result] of batch) sendResult(response, result);
}
