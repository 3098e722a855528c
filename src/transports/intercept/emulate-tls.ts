import type { Socket } from 'node:net';
import { realNextTick } from '../../support/clock.js';

/** The methods of `TLSSocket` that need a TLS handle, with their results. */
const SESSION_RESULTS: Record<string, unknown> = {
  getPeerCertificate: {},
  getPeerX509Certificate: undefined,
  getCertificate: {},
  getX509Certificate: undefined,
  getCipher: {
    name: 'TLS_AES_256_GCM_SHA384',
    standardName: 'TLS_AES_256_GCM_SHA384',
    version: 'TLSv1.3',
  },
  getProtocol: 'TLSv1.3',
  getEphemeralKeyInfo: {},
  getSharedSigalgs: [],
  getFinished: undefined,
  getPeerFinished: undefined,
  getSession: undefined,
  getTLSTicket: undefined,
  isSessionReused: false,
  setServername: undefined,
  setSession: undefined,
  setMaxSendFragment: true,
};
const SESSION_METHODS = Object.fromEntries(
  Object.entries(SESSION_RESULTS).map(([name, result]) => [name, () => result]),
);

/** Makes a `TLSSocket` that has a plain TCP handle report a successful handshake as it connects. */
export function emulateTls(socket: Socket, hostname: string): void {
  Object.assign(socket, SESSION_METHODS, { secureConnecting: true });
  socket.once('connect', () => {
    // This listener of `tls.connect` reports the end of the stream as a failed handshake.
    for (const listener of socket.listeners('end'))
      if (listener.name === 'onConnectEnd') socket.off('end', listener);
    Object.assign(socket, {
      authorized: true,
      secureConnecting: false,
      _secureEstablished: true,
      servername: hostname,
      alpnProtocol: selectProtocol(socket),
    });
    // The client's own `connect` listeners run first, as they do before a real handshake.
    realNextTick(() => {
      if (!socket.destroyed && !socket.connecting) socket.emit('secureConnect');
    });
  });
}

/** Returns the client's first choice. On the wire, each name follows a byte with its length. */
function selectProtocol(socket: Socket): string | false {
  const { _tlsOptions: options } = socket as { _tlsOptions?: { ALPNProtocols?: unknown } };
  return /h2|http\/1\.1/.exec(String(options?.ALPNProtocols))?.[0] ?? false;
}
