import type { Duplex } from 'node:stream';
import type { WebSocket } from 'ws';
import { ABNORMAL_CLOSE_CODE } from '../../core/upgrade.js';
import type { Upgrade } from '../../core/upgrade.js';
import { getErrorCode } from '../../support/errors.js';
import { formatBytes, LIMITS } from '../../support/limits.js';

const TEXT_FRAME = { binary: false };
const BINARY_FRAME = { binary: true };

function describeClientError(error: Error): string {
  return getErrorCode(error) === 'WS_ERR_UNSUPPORTED_MESSAGE_LENGTH'
    ? `A message exceeds the limit of ${formatBytes(LIMITS.webSocketMessageBytes)}. Send smaller messages.`
    : `The client violated the WebSocket protocol. ${error.message}.`;
}

/** Translates between `webSocket`, which runs on `socket`, and the listener of `upgrade`. */
export function connectPeer(webSocket: WebSocket, socket: Duplex, upgrade: Upgrade): void {
  const listener = upgrade.open({
    get bufferedBytes() {
      return webSocket.bufferedAmount;
    },
    send: (data, isBinary, onWritten) =>
      webSocket.send(data, isBinary ? BINARY_FRAME : TEXT_FRAME, onWritten),
    close(code, reason) {
      // `end` first writes the messages that are queued.
      if (code === ABNORMAL_CLOSE_CODE) socket.end(() => socket.destroy());
      else webSocket.close(code, reason);
    },
    destroy: () => webSocket.terminate(),
  });
  // The replies to all messages in one chunk are written with one system call.
  socket.prependListener('data', () => socket.cork()).on('data', () => socket.uncork());
  webSocket
    .on('message', (data, isBinary) => listener.onMessage(data as Buffer, isBinary))
    .on('error', (error) => {
      // Any other error is a write to a client that has disconnected.
      if (getErrorCode(error)?.startsWith('WS_ERR_'))
        listener.onRejection(describeClientError(error));
    })
    .on('close', (code, reason) => listener.onClose(code, reason.toString()));
}
