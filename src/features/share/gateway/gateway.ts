import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { FeatureHost } from '../../../control/feature-host.js';
import { startListener } from '../../../transports/http/listener.js';
import type { ListenOptions } from '../../../transports/http/listener.js';
import { OVERLAY_PATH_PREFIX, OVERLAY_PATHS } from '../overlay/protocol.js';
import { serveOverlay } from '../overlay/routes.js';
import type { OverlaySocketServer } from '../overlay/socket-server.js';
import type { ShareLog } from '../tunnel/share-log.js';
import { Forwarder } from './forwarder.js';
import { GatewayAuthorizer, KEY_PARAMETER } from './gateway-authorizer.js';
import type { AuthorizedRequest } from './gateway-authorizer.js';
import { rejectUpgrade, sendRejection } from './rejection.js';

/** The loopback reverse proxy for one app. A tunnel connects to it, never directly to the app. */
export interface Gateway {
  port: number;
  setPublicOrigin(origin: string): void;
  getVisitorLink(): string;
  /** Returns the link that grants the host's permissions. */
  getHostLink(): string;
  /** Invalidates both keys, so that every later request gets 403. */
  revokeKeys(): void;
  close(): Promise<void>;
}

export interface GatewayOptions {
  shareId: string;
  target: URL;
  /** Absent when collaboration is off. */
  socketServer: OverlaySocketServer | undefined;
  log: ShareLog;
  featureHost: FeatureHost;
}

interface GatewayHandlers {
  onRequest: RequestListener;
  onUpgrade: NonNullable<ListenOptions['onUpgrade']>;
}

export async function openGateway(options: GatewayOptions): Promise<Gateway> {
  const { shareId, target, socketServer, log } = options;
  const authorizer = new GatewayAuthorizer(shareId);
  const forwarder = new Forwarder(target, socketServer !== undefined, log);
  log.addSecret(authorizer.visitorKey);
  log.addSecret(authorizer.hostKey);

  const { onRequest, onUpgrade } = createHandlers(options, authorizer, forwarder);
  const listener = await startListener(onRequest, {
    host: '127.0.0.1',
    port: 0,
    portSettingName: '',
    onUpgrade,
  });
  const createLink = (origin: string, key: string): string => {
    const query = `${target.search ? `${target.search}&` : '?'}${KEY_PARAMETER}=${key}`;
    return origin + target.pathname + query + target.hash;
  };
  return {
    port: listener.port,
    setPublicOrigin: (origin) => void (authorizer.publicOrigin = origin),
    getVisitorLink: () =>
      createLink(authorizer.publicOrigin ?? listener.url, authorizer.visitorKey),
    getHostLink: () => createLink(listener.url, authorizer.hostKey),
    revokeKeys: () => void (authorizer.isRevoked = true),
    async close() {
      await listener.close();
      forwarder.close();
    },
  };
}

function createHandlers(
  { socketServer, featureHost }: GatewayOptions,
  authorizer: GatewayAuthorizer,
  forwarder: Forwarder,
): GatewayHandlers {
  const onRequest = (request: IncomingMessage, response: ServerResponse): void => {
    const authorization = authorizer.authorizeRequest(request);
    if ('status' in authorization) sendRejection(response, authorization);
    else if (authorization.hasKeyInUrl && isNavigation(request))
      redirectWithoutKey(response, authorization);
    else if (authorization.url.startsWith(OVERLAY_PATH_PREFIX))
      serveOverlay(request, response, authorization, socketServer);
    else
      forwarder.forwardRequest(
        request,
        suppressDiagnosticsUntilClose(featureHost, response),
        authorization,
      );
  };
  const onUpgrade = (request: IncomingMessage, socket: Socket, head: Buffer): void => {
    socket.on('error', () => socket.destroy());
    const authorization = authorizer.authorizeRequest(request);
    if ('status' in authorization) return rejectUpgrade(socket, authorization.status);
    if (!isBodilessHandshake(request)) return rejectUpgrade(socket, 400);
    // The same-origin policy does not apply to WebSockets: any page can open one with the visitor's
    // cookies.
    if ((request.headers.origin ?? authorization.origin) !== authorization.origin)
      rejectUpgrade(socket, 403);
    else if (!authorization.url.startsWith(OVERLAY_PATH_PREFIX))
      forwarder.forwardUpgrade(request, socket, head, authorization);
    else if (socketServer && authorization.url === OVERLAY_PATHS.socket)
      socketServer.acceptUpgrade(request, socket, head, authorization.visitor);
    else rejectUpgrade(socket, 404);
  };
  return { onRequest, onUpgrade };
}

/**
 * The app's server calls the mock from loopback, and could forward an unmatched request's
 * diagnostics to the visitor. They are suppressed until `response` closes.
 */
function suppressDiagnosticsUntilClose(
  featureHost: FeatureHost,
  response: ServerResponse,
): ServerResponse {
  return response.once('close', featureHost.suppressDiagnostics());
}

/**
 * The proxy forwards no upgrade body, so the app would read the start of the next request as that
 * body.
 */
function isBodilessHandshake({ method, headers }: IncomingMessage): boolean {
  const hasBody = Number(headers['content-length'] ?? 0) > 0 || 'transfer-encoding' in headers;
  return method === 'GET' && headers.upgrade?.toLowerCase() === 'websocket' && !hasBody;
}

function isNavigation({ method, headers }: IncomingMessage): boolean {
  return method === 'GET' && headers['sec-fetch-mode'] === 'navigate';
}

/** Moves the key from the address bar, where the app's scripts would read it, into a cookie. */
function redirectWithoutKey(
  response: ServerResponse,
  { origin, url, cookiesToSet }: AuthorizedRequest,
): void {
  const headers = {
    location: origin + url,
    'set-cookie': cookiesToSet,
    'cache-control': 'no-store',
  };
  response.writeHead(302, headers).end();
}
