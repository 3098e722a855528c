import { sleep } from '../../../support/clock.js';
import { getErrorMessage, MockwrightError } from '../../../support/errors.js';
import { runCommand, spawnProvider, terminateProcess } from './processes.js';
import type { ProcessIdentity } from './processes.js';
import type { TunnelProvider, TunnelRoute } from './provider.js';
import type { ShareLog } from './share-log.js';

const STATUS_POLL_INTERVAL_MILLISECONDS = 500;
const REMOVAL_TIMEOUT_MILLISECONDS = 15_000;

export interface TunnelCallbacks {
  log: ShareLog;
  writeFile(name: string, content: string): string;
  /** Called after the spawn. From then on, a crash would leave the tunnel running. */
  onLaunch(identity: ProcessIdentity | undefined): void;
  /** Called if the program exits after it has connected. */
  onUnexpectedExit(reason: string): void;
}

/**
 * One run of a tunnel program. The caller must call `close()` after `open()`, even if `open()`
 * rejects.
 */
export class Tunnel {
  readonly #provider: TunnelProvider;
  readonly #route: TunnelRoute;
  readonly #callbacks: TunnelCallbacks;
  #spawnedProcess: { identity: ProcessIdentity | undefined } | undefined;
  #lastLine = '';

  constructor(provider: TunnelProvider, route: TunnelRoute, callbacks: TunnelCallbacks) {
    this.#provider = provider;
    this.#route = route;
    this.#callbacks = callbacks;
  }

  /** Resolves with the public origin once the tunnel is connected. */
  async open(stopSignal: AbortSignal): Promise<string> {
    const { startTimeoutMilliseconds } = this.#provider;
    const controller = new AbortController();
    const abortStart = (): void => controller.abort();
    const timer = setTimeout(abortStart, startTimeoutMilliseconds);
    stopSignal.addEventListener('abort', abortStart);
    try {
      stopSignal.throwIfAborted();
      await this.#runPreflight(controller.signal);
      const url = await this.#spawnAndConnect(controller.signal);
      await this.#waitForService(controller.signal);
      return new URL(url).origin;
    } catch (error) {
      if (!controller.signal.aborted || stopSignal.aborted) throw error;
      throw this.#createError(
        `It did not connect within ${startTimeoutMilliseconds / 1000} s. A firewall may block it.`,
      );
    } finally {
      clearTimeout(timer);
      stopSignal.removeEventListener('abort', abortStart);
    }
  }

  /** Resolves with an error message if the tunnel could not be removed. */
  async close(): Promise<string | undefined> {
    return (
      this.#spawnedProcess &&
      removeTunnel(this.#provider, this.#route.name, this.#spawnedProcess.identity)
    );
  }

  /** The output is not logged, because `tailscale status` lists the user's other machines. */
  async #runPreflight(signal: AbortSignal): Promise<void> {
    const { preflight } = this.#provider;
    const errorMessage = preflight?.findError(
      (await runCommand(this.#provider, preflight.args, signal)).output,
    );
    signal.throwIfAborted();
    if (errorMessage) throw this.#createError(errorMessage);
  }

  #spawnAndConnect(signal: AbortSignal): Promise<string> {
    const provider = this.#provider;
    const callbacks = this.#callbacks;
    const args = provider.createArgs(this.#route, (name, content) =>
      callbacks.writeFile(name, content),
    );
    return new Promise((resolve, reject) => {
      let url: string | undefined;
      let isConnected = false;
      const isReady = (): boolean => isConnected && url !== undefined;
      const { identity, exited } = spawnProvider(provider, args, (line) => {
        callbacks.log.addLine((this.#lastLine = line));
        // Later lines are not parsed, because they may quote a visitor's input.
        if (isReady()) return;
        const event = provider.parseLine(line);
        url = event.url ?? url;
        isConnected ||= event.isConnected === true;
        if (event.errorMessage) reject(this.#createError(event.errorMessage));
        else if (isReady()) resolve(url as string);
      });
      const onExit = (code: number | string): void => {
        if (provider.service && code === 0 && url) return resolve(url);
        const error = this.#createError(`It exited with ${code}.`);
        if (isReady()) callbacks.onUnexpectedExit(error.message);
        else reject(error);
      };
      exited.then(onExit, (spawnError: Error) => {
        this.#spawnedProcess = undefined;
        reject(spawnError);
      });
      signal.addEventListener('abort', () => reject(signal.reason as Error));
      this.#spawnedProcess = { identity };
      callbacks.onLaunch(identity);
    });
  }

  async #waitForService(signal: AbortSignal): Promise<void> {
    const { service } = this.#provider;
    while (service) {
      const { output } = await runCommand(
        this.#provider,
        service.createStatusArgs(this.#route.name),
        signal,
      );
      if (service.connectedPattern.test(output)) return;
      this.#lastLine = output.trim();
      await sleep(STATUS_POLL_INTERVAL_MILLISECONDS, signal);
    }
  }

  #createError(errorMessage: string): MockwrightError {
    const lastOutput =
      this.#lastLine && ` Its last line: ${this.#callbacks.log.sanitizeLine(this.#lastLine)}`;
    return new MockwrightError(
      `"${this.#provider.program}" failed. ${errorMessage}${lastOutput}`,
      'conflict',
    );
  }
}

/**
 * Terminates the program and removes its route from its service. Resolves with an error message if
 * the removal fails.
 */
export async function removeTunnel(
  provider: TunnelProvider,
  name: string,
  identity: ProcessIdentity | undefined,
): Promise<string | undefined> {
  if (identity) await terminateProcess(identity, provider.stopSignal);
  let errorMessage: string | undefined;
  for (const args of provider.service?.createRemovalCommands(name) ?? []) {
    const code = await runCommand(
      provider,
      args,
      AbortSignal.timeout(REMOVAL_TIMEOUT_MILLISECONDS),
    ).then((result) => result.code, getErrorMessage);
    // The last command stops the entire profile, so only its exit code matters.
    errorMessage =
      code === 0 ? undefined : `"${provider.program} ${args.join(' ')}" exited with ${code}`;
  }
  return (
    errorMessage && `The tunnel may still be running: ${errorMessage}. The next start tries again.`
  );
}
