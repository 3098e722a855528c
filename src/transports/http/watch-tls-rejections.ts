import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { errorMonitor } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { getErrorCode } from '../../support/errors.js';
import { isLoopbackAddress } from '../../support/loopback.js';
import { formatRejection } from '../rejection-messages.js';
import type { RejectionListener } from './watch-http-rejections.js';

const TRUST_ADVICE =
  'Make the client trust mock.ca, for example with tls.setDefaultCACertificates([mock.ca]), and connect to the host in mock.url.';
const INTERRUPTED_HANDSHAKE_MESSAGE = `A client disconnected during the TLS handshake, as it does when it does not trust the mock's certificate. ${TRUST_ADVICE}`;
const PLAIN_TEXT_REASON =
  'The client sent plain HTTP or other unencrypted data, but this port serves TLS. Use an https:// URL, or remove the option "https".';
const ALPN_REASON =
  'The client offers no protocol that this port serves. Its ALPN list must have "http/1.1", or "h2" unless the option "http2" is false.';
const PLAIN_TEXT_CODE = /^ERR_SSL_(HTTP_REQUEST|HTTPS_PROXY_REQUEST|WRONG_VERSION_NUMBER)$/;
const CERTIFICATE_ALERT_CODE = /_ALERT_(UNKNOWN_CA|\w*CERTIFICATE\w*)$/;

/**
 * Reports each failed TLS handshake of `server`, which must be listening. Call the returned function
 * before the server closes its connections, so that their handshakes do not count as failed.
 */
export function watchTlsRejections(server: Server, onRejection: RejectionListener): () => void {
  const inProcessClientPorts = watchInProcessClients(server, onRejection);
  /** The client port of each handshake that has neither completed nor been reported. */
  const pendingHandshakes = new Set<number | undefined>();
  /** The reported handshakes whose client port is unknown, because the client has reset them. */
  let unidentifiedCount = 0;
  server.on('connection', (socket: Socket) => {
    const { remotePort } = socket;
    pendingHandshakes.add(remotePort);
    socket.once('close', () => {
      const isPending = pendingHandshakes.delete(remotePort);
      const isInProcess = inProcessClientPorts.delete(remotePort);
      if (!isPending || socket.bytesRead === 0) return;
      if (unidentifiedCount > 0) unidentifiedCount--;
      // Node's client sends no alert for an untrusted certificate.
      else if (!isInProcess) onRejection(INTERRUPTED_HANDSHAKE_MESSAGE);
    });
  });
  server.on('secureConnection', ({ remotePort }: TLSSocket) =>
    pendingHandshakes.delete(remotePort),
  );
  server.on('tlsClientError', (error: Error, { remotePort }: TLSSocket) => {
    const message = describeHandshakeError(getErrorCode(error) ?? '');
    if (message === undefined) return;
    if (!pendingHandshakes.delete(remotePort)) unidentifiedCount++;
    onRejection(message);
  });
  return () => {
    pendingHandshakes.clear();
    unidentifiedCount = 0;
  };
}

/**
 * Reports a client in this process that rejects the certificate, before the client's own error
 * listeners run. The server alone would learn of it later, and could not distinguish it from an
 * abort. Returns the local ports of the connected clients.
 */
function watchInProcessClients(
  server: Server,
  onRejection: RejectionListener,
): Set<number | undefined> {
  const { address, port } = server.address() as AddressInfo;
  const clientPorts = new Set<number | undefined>();
  const watchClient = (message: unknown): void => {
    const { socket } = message as { socket: TLSSocket };
    socket.prependOnceListener('connect', () => {
      const { remoteAddress, remotePort, localPort } = socket;
      if (remotePort !== port || (remoteAddress !== address && !isLoopbackAddress(remoteAddress)))
        return;
      clientPorts.add(localPort);
      socket.once(errorMonitor, (error: Error) => {
        // `authorizationError` is also set if the client accepts any certificate.
        const reason = socket.authorizationError as unknown as string | null | undefined;
        if (reason && reason === (getErrorCode(error) ?? error.message))
          onRejection(describeUntrustedCertificate(getErrorCode(error) ?? 'checkServerIdentity'));
      });
    });
  };
  subscribe('net.client.socket', watchClient);
  server.once('close', () => unsubscribe('net.client.socket', watchClient));
  return clientPorts;
}

function describeUntrustedCertificate(code: string): string {
  return `A client does not trust the mock's TLS certificate (${code}). ${TRUST_ADVICE}`;
}

/** Returns `undefined` if the client only disconnected or stayed idle. */
function describeHandshakeError(code: string): string | undefined {
  if (!code.startsWith('ERR_SSL_') || code === 'ERR_SSL_UNEXPECTED_EOF_WHILE_READING')
    return undefined;
  if (CERTIFICATE_ALERT_CODE.test(code)) return describeUntrustedCertificate(code);
  if (PLAIN_TEXT_CODE.test(code)) return formatRejection('a connection', PLAIN_TEXT_REASON);
  return formatRejection(
    'a connection',
    code === 'ERR_SSL_NO_APPLICATION_PROTOCOL'
      ? ALPN_REASON
      : `The TLS handshake failed (${code}). The client must support TLS 1.2 or 1.3 with an ECDSA certificate, and trust mock.ca.`,
  );
}
