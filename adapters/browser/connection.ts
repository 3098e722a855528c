import type { CookieEvent } from '../../presets/vitest/browser-cookies.js';
import { RemoteClient } from '../../src/interfaces/remote/client.js';
import type { RemoteResult } from '../../src/interfaces/remote/protocol.js';
import {
  CALL_COMMAND,
  CLIENT_GLOBAL_NAME,
  COOKIE_COMMAND,
  WAIT_COMMAND,
} from './session-protocol.js';

interface BrowserRunner {
  commands: { triggerCommand(name: string, args: unknown[]): Promise<unknown> };
}

/** The `commands` export of `vitest/browser` lists only the commands that the configuration names. */
function triggerCommand(name: string, ...args: unknown[]): Promise<unknown> {
  const runner = Reflect.get(globalThis, '__vitest_browser_runner__') as BrowserRunner;
  return runner.commands.triggerCommand(name, args);
}

/** Distinguishes this iframe from the previous one of the same page. */
const clientId = crypto.getRandomValues(new Uint32Array(2)).join();

export const client: RemoteClient = new RemoteClient(
  (call) => triggerCommand(CALL_COMMAND, clientId, call) as Promise<RemoteResult>,
);
Reflect.set(globalThis, CLIENT_GLOBAL_NAME, client);

/** Waits, up to a limit, for the requests that the page has started. */
export async function waitForPageRequests(): Promise<void> {
  await triggerCommand(WAIT_COMMAND);
}

export async function isolateCookies(event: CookieEvent): Promise<void> {
  await triggerCommand(COOKIE_COMMAND, event);
}
