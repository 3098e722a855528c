import type { MockOptions } from '../../storage/settings/options.js';
import { MockwrightError } from '../../support/errors.js';
import { getGlobalState } from '../../support/global-state.js';
import { listEnvironmentProxies } from '../../support/proxy-variables.js';
import { isRecord, toArray } from '../../support/objects.js';
import { getLastTestId, getTestContext } from '../../support/test-context.js';
import { getUnbracketedHost } from '../../support/urls.js';

/** The discard port, on which nothing listens, and which `fetch` refuses to connect to. */
const UNREACHABLE_URL = 'http://127.0.0.1:9';

/**
 * What the variables contain after the mock stops. A timer that a test left running may still read
 * them, and must not get the URL of the real service.
 * - `previous`: their previous values.
 * - `unreachable`: an unreachable URL.
 * - `previous-for-later-tests`: their previous values, but an unreachable URL for the work of each
 *   test that has already run.
 */
export type ValueAfterStop = 'previous' | 'unreachable' | 'previous-for-later-tests';

/** Returns each variable in the option `env`, with the path to append to the mock's URL. */
export function listVariablePaths(env: MockOptions['env']): [name: string, path: string][] {
  return isRecord(env) ? Object.entries(env) : toArray(env).map((name) => [name, '']);
}

function getMockUrlsByName(): Map<string, string> {
  return getGlobalState('variables', () => new Map<string, string>());
}

/** Sets each variable in `newUrlsByName`. Returns a disposer that applies `valueAfterStop`. */
export function setEnvironmentVariables(
  newUrlsByName: ReadonlyMap<string, string>,
  valueAfterStop: ValueAfterStop = 'previous',
): () => void {
  const urlsByName = getMockUrlsByName();
  const names = [...newUrlsByName.keys()];
  const conflictingName = names.find((name) => urlsByName.has(name));
  if (conflictingName !== undefined)
    throw createConflictError(conflictingName, urlsByName.get(conflictingName) as string);
  const previousValues = names.map((name) => [name, process.env[name]] as const);
  for (const [name, url] of newUrlsByName) {
    urlsByName.set(name, url);
    process.env[name] = url;
  }
  return () => {
    for (const [name, value] of previousValues) {
      urlsByName.delete(name);
      if (valueAfterStop === 'unreachable') process.env[name] = UNREACHABLE_URL;
      else if (value === undefined) Reflect.deleteProperty(process.env, name);
      else process.env[name] = value;
      if (valueAfterStop === 'previous-for-later-tests')
        getGlobalState('hiddenVariables', hideVariablesFromEndedTests).set(name, getLastTestId());
    }
  };
}

/**
 * Adds the host of `url` to `NO_PROXY` if a proxy is set, for a child process that inherits the
 * environment. Returns a disposer.
 */
export function excludeFromProxy(url: URL): () => void {
  if (listEnvironmentProxies().length === 0) return () => undefined;
  const host = getUnbracketedHost(url);
  const definedNames = ['no_proxy', 'NO_PROXY'].filter((name) => process.env[name]);
  const names = (definedNames.length > 0 ? definedNames : ['NO_PROXY']).filter(
    (name) => process.env[name] !== '*',
  );
  for (const name of names) process.env[name] = [process.env[name], host].filter(Boolean).join();
  return () => {
    for (const name of names) {
      const hosts = process.env[name]?.split(',') ?? [];
      if (hosts.includes(host)) hosts.splice(hosts.lastIndexOf(host), 1);
      if (hosts.length > 0) process.env[name] = hosts.join();
      else Reflect.deleteProperty(process.env, name);
    }
  };
}

/** Returns a map from a variable's name to the ID of the last test that must not read its value. */
function hideVariablesFromEndedTests(): Map<string | symbol, number> {
  const lastTestIdsByName = new Map<string | symbol, number>();
  process.env = new Proxy(process.env, {
    get(environment, name) {
      const isHidden = (getTestContext()?.id ?? Infinity) <= (lastTestIdsByName.get(name) ?? 0);
      return isHidden && !getMockUrlsByName().has(name as string)
        ? UNREACHABLE_URL
        : environment[name as string];
    },
    // The default trap defines a partial property descriptor, which `process.env` rejects.
    set: (environment, name, value) => Reflect.set(environment, name, value),
  });
  return lastTestIdsByName;
}

function createConflictError(name: string, url: string): MockwrightError {
  return new MockwrightError(
    `The environment variable ${name} already points to another mock, at ${url}. ` +
      "To use a preset's mock, call setupMock() with no options. " +
      'Concurrent tests share one environment, so pass them mock.url instead of "env".',
    'conflict',
  );
}
