import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { getErrorCode } from '../../support/errors.js';
import { runWithoutInterception } from '../../support/interception-bypass.js';
import { getGateway } from '../intercept/gateway.js';
import type { NetworkMember } from '../intercept/network.js';
import { LOOPBACK_ADDRESS } from '../intercept/redirect-target.js';
import type { RedirectedClient } from '../intercept/redirect-target.js';
import { loadCertificates } from '../lazy-modules.js';
import { acceptTunnel } from './forward.js';

interface TunnelDestination {
  member: NetworkMember;
  origin: URL;
}

const TLS_HANDSHAKE_BYTE = 0x16;

/** Accepts a `CONNECT` to an intercepted origin, and joins the tunnel to the gateway of its mock. */
export function serveTunnel(
  socket: Socket,
  destination: TunnelDestination,
  client: RedirectedClient | undefined,
): void {
  // A client in this process skips its handshake if it sees this.
  if (client) Object.assign(client.connection, destination);
  acceptTunnel(socket);
  onFirstTunnelChunk(socket, (isTls) => {
    const pendingStream = isTls ? acceptTls(socket, destination) : socket;
    joinGateway(socket, pendingStream, destination, client).catch(() => socket.destroy());
  });
}

/** Calls `listener` when the client first writes, and leaves the data in `socket`. */
export function onFirstTunnelChunk(socket: Socket, listener: (isTls: boolean) => void): void {
  socket.once('readable', () => {
    const firstChunk = socket.read() as Buffer | null;
    if (!firstChunk) return void socket.destroy();
    socket.unshift(firstChunk);
    listener(firstChunk[0] === TLS_HANDSHAKE_BYTE);
  });
}

async function acceptTls(socket: Socket, { member, origin }: TunnelDestination): Promise<Duplex> {
  const { TLSSocket } = process.getBuiltinModule('node:tls');
  const secureContext = await loadCertificates().getHostContext(origin);
  const ALPNProtocols = ['http/1.1', 'h2'];
  const tlsSocket = new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols });
  return tlsSocket.on('_tlsError', (error: Error) => {
    if (!/ALERT/.test(getErrorCode(error) ?? '')) return;
    member.host.reportFailure(
      'error',
      `A child process rejected the certificate for ${origin.origin} (${getErrorCode(error)}). Pass it all the variables from getProxyEnv(), or make it trust the file in SSL_CERT_FILE.`,
    );
    socket.destroy();
  });
}

export async function joinGateway(
  socket: Socket,
  pendingStream: Duplex | Promise<Duplex>,
  destination: TunnelDestination,
  client: RedirectedClient | undefined,
): Promise<void> {
  const gateway = getGateway(destination.member);
  const port = await gateway.port;
  const stream = await pendingStream;
  const upstream = new Socket({ noDelay: true }).unref();
  gateway.addClient(upstream, destination);
  upstream.on('error', (error) => {
    if (client) client.socket.destroy(error);
    else if (!socket.destroyed) socket.resetAndDestroy();
  });
  stream.on('error', () => stream.destroy()).once('close', () => upstream.destroy());
  runWithoutInterception(() => upstream.connect(port, LOOPBACK_ADDRESS));
  stream.pipe(upstream).pipe(stream);
}
