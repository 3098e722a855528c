import { AsyncLocalStorage } from 'node:async_hooks';
import type { BrowserCommandContext, BrowserProvider, TestProject } from 'vitest/node';
import {
  CALL_COMMAND,
  COOKIE_COMMAND,
  WAIT_COMMAND,
} from '../../adapters/browser/session-protocol.js';
import type { RemoteCall } from '../../src/interfaces/remote/protocol.js';
import { MockwrightError } from '../../src/support/errors.js';
import type { MockOptionsByName } from '../../src/testing/preset-options.js';
import type { ObservedContext } from '../../src/transports/browser-proxy/page-request-tracker.js';
import { CookieSnapshots } from './browser-cookies.js';
import type { CookieContext, CookieEvent } from './browser-cookies.js';
import { BrowserSession } from './browser-session.js';
import type { TestFrame } from './browser-session.js';

/** The methods of Vitest's Playwright provider that create the browser context of a session. */
interface PlaywrightProvider extends BrowserProvider {
  createContext(sessionId: string, ...args: unknown[]): Promise<ObservedContext>;
  getContextOptions(): object;
}

type CommandContext = BrowserCommandContext & {
  frame(): Promise<TestFrame>;
  context: CookieContext;
};

/** Returns the innermost frame of `stack` that is in the user's code. */
function findCallLocation({ browser }: TestProject, stack = ''): RemoteCall['location'] {
  const userLine = stack
    .split('\n')
    .find((line) => /https?:\/\//.test(line) && !/__x00__mockwright|\/node_modules\//.test(line));
  const [frame] = userLine ? (browser?.parseStacktrace(userLine) ?? []) : [];
  return frame && { file: frame.file, line: frame.line };
}

function registerCommands(project: TestProject, sessions: Map<string, BrowserSession>): void {
  const registerCommand = project.browser?.registerCommand.bind(project.browser) as (
    name: string,
    command: (context: CommandContext, ...args: never[]) => unknown,
  ) => void;
  registerCommand(CALL_COMMAND, async (context, clientId: string, { stack, ...call }: RemoteCall) =>
    sessions.get(context.sessionId)?.forwardCall(await context.frame(), clientId, {
      ...call,
      location: findCallLocation(project, stack),
    }),
  );
  const cookieSnapshots = new WeakMap<CookieContext, CookieSnapshots>();
  registerCommand(COOKIE_COMMAND, ({ context }, event: CookieEvent) =>
    cookieSnapshots
      .getOrInsertComputed(context, () => new CookieSnapshots(context))
      .handleEvent(event),
  );
  registerCommand(WAIT_COMMAND, ({ sessionId }) => sessions.get(sessionId)?.waitForRequests());
}

/** Gives each session of `provider` its own mocks, and routes its browser context through them. */
function attachSessions(
  provider: PlaywrightProvider,
  project: TestProject,
  mocks: MockOptionsByName,
): void {
  const sessions = new Map<string, BrowserSession>();
  const proxyUrlStorage = new AsyncLocalStorage<string>();
  const createContext = provider.createContext.bind(provider);
  const getContextOptions = provider.getContextOptions.bind(provider);
  const closeProvider = provider.close.bind(provider);
  provider.getContextOptions = () => ({
    ...getContextOptions(),
    proxy: { server: proxyUrlStorage.getStore() },
  });
  provider.createContext = async (sessionId, ...args) => {
    if (sessions.has(sessionId)) return createContext(sessionId, ...args);
    const { local = [], network = [] } = project.browser?.vite.resolvedUrls ?? {};
    const pageOrigin = new URL(local[0] ?? (network[0] as string)).origin;
    const env = { ...process.env, ...project.config.env };
    const session = sessions.getOrInsert(sessionId, new BrowserSession({ mocks, pageOrigin }, env));
    const context = await proxyUrlStorage.run(await session.proxyUrl, () =>
      createContext(sessionId, ...args),
    );
    session.trackRequests(context);
    return context;
  };
  provider.close = async (...args) => {
    await closeProvider(...args);
    await Promise.all(sessions.values().map((session) => session.stop()));
    sessions.clear();
  };
  registerCommands(project, sessions);
}

export function configureBrowserProject({ config }: TestProject, mocks: MockOptionsByName): void {
  const { provider } = config.browser;
  if (provider?.name !== 'playwright') {
    throw new MockwrightError(
      `In browser mode, mockwright needs the provider of @vitest/browser-playwright, but browser.provider is "${provider?.name}".`,
      'unsupported',
    );
  }
  config.browser.provider = {
    ...provider,
    providerFactory(project) {
      const instance = provider.providerFactory(project);
      attachSessions(instance as PlaywrightProvider, project, mocks);
      return instance;
    },
  };
}
