import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import type { MessagePort } from 'node:worker_threads';
import { SessionMocks } from '../../adapters/browser/session-mocks.js';
import type {
  CallbackMessage,
  MainMessage,
  WorkerMessage,
} from '../../adapters/browser/session-protocol.js';
import type { CallbackCall, RemoteResult } from '../../src/interfaces/remote/protocol.js';
import { RemoteServer } from '../../src/interfaces/remote/server.js';
import { startTimer, stopTimer } from '../../src/support/clock.js';
import { MockwrightError } from '../../src/support/errors.js';
import { LIMITS } from '../../src/support/limits.js';
import { startBrowserProxy } from '../../src/transports/browser-proxy/browser-proxy.js';
import { BrowserRouter } from '../../src/transports/browser-proxy/route-browser-request.js';
import type { SessionWorkerData } from './browser-session.js';

// The entry of the worker thread that runs the mocks and the proxy of one browser session.

const { mocks, pageOrigin, callbackPort, callbackCounter } = workerData as SessionWorkerData;
const mainPort = parentPort as MessagePort;
const sessionMocks = new SessionMocks(mocks, (requestLine) =>
  sendMessage({ type: 'deferred', requestLine }),
);
const router = new BrowserRouter(() => sessionMocks.listRunningMocks());
const lastCallIdListeners = new Map<number, (lastCallId: number) => void>();
let connection: { clientId: string; server: RemoteServer; ready: Promise<void> } | undefined;
let lastMessageId = 0;

function sendMessage(message: WorkerMessage): void {
  mainPort.postMessage(message);
}

/** Blocks this thread until the page has run the callback. */
function runCallback(call: CallbackCall): RemoteResult {
  const messageId = ++lastMessageId;
  sendMessage({ type: 'callback', messageId, call });
  for (;;) {
    const messageCount = Atomics.load(callbackCounter, 0);
    const message = receiveMessageOnPort(callbackPort)?.message as CallbackMessage | undefined;
    if (message?.messageId === messageId) {
      if (message.result) return message.result;
      throw new MockwrightError('The page that passed this function to the mock has closed.');
    }
    const timeout = LIMITS.browserCallbackMilliseconds;
    if (!message && Atomics.wait(callbackCounter, 0, messageCount, timeout) === 'timed-out') {
      throw new MockwrightError(
        `The page did not run a function of the test, such as "where" or reply(fn), within ${timeout} ms. A synchronous XHR or a dialog may be blocking it.`,
      );
    }
  }
}

/** Waits for the calls that the page has made so far, so that no request overtakes a change. */
function waitForEarlierCalls(): Promise<void> {
  const messageId = ++lastMessageId;
  return new Promise<void>((resolve) => {
    // A page that is blocked in a synchronous XHR cannot respond.
    const timer = startTimer(resolve, LIMITS.pendingRequestMilliseconds);
    lastCallIdListeners.set(messageId, (lastCallId) => {
      stopTimer(timer);
      resolve(connection?.server.waitForCall(lastCallId));
    });
    sendMessage({ type: 'getLastCallId', messageId });
  }).finally(() => lastCallIdListeners.delete(messageId));
}

async function handleMessage(message: MainMessage): Promise<void> {
  if (message.type === 'lastCallId')
    return lastCallIdListeners.get(message.messageId)?.(message.lastCallId);
  if (message.type === 'stop') {
    await sessionMocks.releaseMocks();
    return process.exit();
  }
  const { messageId, clientId, call } = message;
  if (connection?.clientId !== clientId) {
    const server = new RemoteServer(sessionMocks, runCallback);
    connection = { clientId, server, ready: sessionMocks.releaseMocks() };
  }
  const { server, ready } = connection;
  await ready;
  sendMessage({ type: 'result', messageId, result: await server.handleCall(call) });
}

mainPort.on('message', (message: MainMessage) => void handleMessage(message));
router.setBaseUrl(pageOrigin);
void startBrowserProxy({ router, beforeMockRequest: waitForEarlierCalls }).then(({ url }) =>
  sendMessage({ type: 'ready', proxyUrl: url }),
);
