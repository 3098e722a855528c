import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import { basename } from 'node:path';
import type { TrafficHandler } from '../../control/traffic-handler.js';
import { getRealTimestamp, waitForEventLoop } from '../../support/clock.js';
import { MockwrightError } from '../../support/errors.js';
import { listMockUrls } from './mock-origins.js';

interface SpawnOptions {
  file: string;
  args: string[];
  envPairs: string[];
}

/** What `spawnSync`, `execSync` and `execFileSync` all call, however the caller imported them. */
interface SpawnBinding {
  spawn(options: SpawnOptions): unknown;
  [INTERCEPTORS_KEY]?: Set<SpawnInterceptor>;
}

type SpawnInterceptor = (options: SpawnOptions, spawn: () => unknown) => unknown;

/** The binding is shared by all of Jest's sandboxes, so the interceptors are stored on it. */
const INTERCEPTORS_KEY = Symbol.for('mockwright.spawnInterceptors');
const HTTP_CLIENT_PATTERN = /(?:^|[\s"'/\\;|&(])(curl|wget|https?|xh)(?:\.exe)?["']?\s/;
/** A child that exits sooner than this has not waited for a response. */
const MIN_BLOCKED_MILLISECONDS = 100;

/**
 * A synchronous child process blocks the event loop, so a mock in this process cannot respond to
 * it. This fails the test that starts such a child with that explanation. Returns a disposer.
 */
export function watchSynchronousChildren(handler: TrafficHandler): () => void {
  const ports = listMockUrls(handler.addresses).map(({ port }) => port);
  const interceptSpawn: SpawnInterceptor = (options, spawn) => {
    const clientName = findHttpClientName(options, ports);
    if (clientName) {
      // Without a timeout of its own, the client would block the test runner forever.
      const message = describeBlockedChild(clientName);
      handler.reportFailure('error', message);
      throw new MockwrightError(message);
    }
    const startTime = getRealTimestamp();
    const result = spawn();
    if (getRealTimestamp() - startTime >= MIN_BLOCKED_MILLISECONDS && !handler.hasPendingRequests)
      void reportAbandonedRequests(handler, ports, basename(options.file));
    return result;
  };
  const interceptors = getSpawnInterceptors();
  interceptors.add(interceptSpawn);
  return () => void interceptors.delete(interceptSpawn);
}

function getSpawnInterceptors(): Set<SpawnInterceptor> {
  const binding = (process as unknown as { binding(name: string): SpawnBinding }).binding(
    'spawn_sync',
  );
  if (binding[INTERCEPTORS_KEY]) return binding[INTERCEPTORS_KEY];
  const interceptors = (binding[INTERCEPTORS_KEY] = new Set<SpawnInterceptor>());
  const spawn = binding.spawn.bind(binding);
  binding.spawn = (options) => {
    const spawnFrom = ([interceptor, ...rest]: SpawnInterceptor[]): unknown =>
      interceptor ? interceptor(options, () => spawnFrom(rest)) : spawn(options);
    return spawnFrom([...interceptors]);
  };
  return interceptors;
}

/** Returns the name of the HTTP client, if the command runs one with a URL on one of `ports`. */
function findHttpClientName({ args, envPairs }: SpawnOptions, ports: string[]): string | undefined {
  const command = args.join(' ');
  const expandedCommand = command.replace(
    /[$%]\{?(\w+)/g,
    (reference, name: string) => envPairs.find((pair) => pair.startsWith(`${name}=`)) ?? reference,
  );
  const addresses = expandedCommand.matchAll(/(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)/g);
  const hasMockUrl = addresses.some(([, port]) => ports.includes(port as string));
  return hasMockUrl ? HTTP_CLIENT_PATTERN.exec(command)?.[1] : undefined;
}

/** Reports a failure if a request was queued while the child ran, and its client has since left. */
async function reportAbandonedRequests(
  handler: TrafficHandler,
  ports: string[],
  programName: string,
): Promise<void> {
  const announcement = handler.announceRequest(reportAbandonedRequests);
  const sockets: Socket[] = [];
  const collectSocket = (message: unknown): void => {
    const { socket } = message as { socket: Socket };
    if (ports.includes(String(socket.localPort))) sockets.push(socket);
  };
  // A connection that this process opens after the child has exited is not the child's.
  let hasOwnConnection = false;
  const noteOwnConnection = (): void => void (hasOwnConnection = true);
  subscribe('http.server.request.start', collectSocket);
  subscribe('net.client.socket', noteOwnConnection);
  // One poll each accepts the connection, reads the request and reads the end of the stream.
  for (let pollCount = 0; pollCount < 3; pollCount++) await waitForEventLoop();
  unsubscribe('http.server.request.start', collectSocket);
  unsubscribe('net.client.socket', noteOwnConnection);
  if (!hasOwnConnection && sockets.some((socket) => socket.readableEnded || socket.destroyed))
    handler.reportFailure('error', describeBlockedChild(programName));
  announcement?.settle();
}

function describeBlockedChild(programName: string): string {
  return `The synchronous child process "${programName}" calls the mock, but spawnSync, execSync and execFileSync block the event loop that the mock runs on, so it cannot respond. Start the child asynchronously and await it, as with promisify(execFile).`;
}
