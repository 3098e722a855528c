import { ServerResponse } from 'node:http';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import type { TrafficHandler } from '../../control/traffic-handler.js';
import type { HandlerResult } from '../../core/request-context.js';
import { createTextResponse } from '../../core/respond/response.js';
import type { Upgrade } from '../../core/upgrade.js';
import { LIMITS } from '../../support/limits.js';
import { isPromise, mapMaybePromise } from '../../support/promises.js';
import { createFaultApplier, createMockListener, toMockRequest } from '../http/mock-listener.js';
import type { MockListenerOptions } from '../http/mock-listener.js';
import { sendResponse, sendResult } from '../http/send-response.js';
import { formatRejection } from '../rejection-messages.js';
import type { RequestLine } from '../rejection-messages.js';
import { connectPeer } from './peer.js';

/** Node has detached its parser from `socket`, so the connection cannot serve another request. */
function createFinalResponse(incoming: IncomingMessage, socket: Duplex): ServerResponse {
  const response = new ServerResponse(incoming);
  response.shouldKeepAlive = false;
  response.assignSocket(socket as Socket);
  response.once('finish', () => socket.end(() => socket.destroy()));
  // Reading detects a client that disconnects during a delayed response.
  socket.once('end', () => socket.end()).resume();
  return response;
}

export function serveOrdinaryRequest(
  handler: TrafficHandler,
  incoming: IncomingMessage,
  socket: Duplex,
  options: MockListenerOptions,
): void {
  createMockListener(handler, options)(incoming, createFinalResponse(incoming, socket));
}

/** `ws` validates the handshake first, so that the engine accepts only one that can complete. */
export function serveHandshake(
  handler: TrafficHandler,
  incoming: IncomingMessage,
  socket: Duplex,
  head: Buffer,
  options: MockListenerOptions,
): void {
  let upgrade: Upgrade | undefined;
  const dispatchHandshake = (_info: unknown, accept: (isAccepted: boolean) => void): void => {
    const request = toMockRequest(incoming, undefined, options.scheme);
    const pendingResult = handler.handleRequest(request, {
      scenarioName: options.scenarioName,
      canUpgrade: true,
      onClose: (listener) => socket.once('close', listener),
    });
    // The engine accepts a handshake synchronously, so a promise is an HTTP stub's result.
    if (isPromise(pendingResult) || pendingResult.type !== 'upgrade') {
      const response = createFinalResponse(incoming, socket);
      const applyFault = createFaultApplier(handler, options);
      void mapMaybePromise(pendingResult, (result) =>
        sendResult(response, applyFault(request, result as HandlerResult)),
      );
      return;
    }
    ({ upgrade } = pendingResult);
    accept(true);
  };
  new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: LIMITS.webSocketMessageBytes,
    verifyClient: dispatchHandshake,
    handleProtocols: () => upgrade?.protocol ?? false,
  })
    .on('wsClientError', (error) => {
      const reason = `It is not a valid WebSocket handshake: ${error.message}.`;
      const message = formatRejection(incoming as RequestLine, reason);
      handler.reportFailure('error', message);
      sendResponse(createFinalResponse(incoming, socket), createTextResponse(400, message));
    })
    .handleUpgrade(incoming, socket, head, (webSocket) =>
      connectPeer(webSocket, socket, upgrade as Upgrade),
    );
}
