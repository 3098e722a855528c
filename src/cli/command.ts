import type { Command } from 'commander';
import { createFeatureHost } from '../control/create-mock.js';
import type { FeatureHost } from '../control/feature-host.js';
import type { MockOptions } from '../storage/settings/options.js';
import { resolveSettings } from '../storage/settings/resolve.js';

export const EXIT_CODES = { success: 0, checkFailed: 1, invalidInput: 2 } as const;

/** `command` already has its name and `--root`. A `MockwrightError` from its action exits with 2. */
export interface CommandModule {
  defineCommand(command: Command): void;
}

/** Loads the mappings without opening sockets, for a command that only reads or writes files. */
export function createOfflineHost(options: MockOptions): FeatureHost {
  return createFeatureHost(resolveSettings(options, 'standalone'));
}

export function printLine(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  printLine(JSON.stringify(value, undefined, 2));
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Resolves on the first stop signal. A second signal terminates the process immediately. */
export function waitForStopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const onSignal = (): void => {
      for (const signal of STOP_SIGNALS) process.off(signal, onSignal);
      resolve();
    };
    for (const signal of STOP_SIGNALS) process.on(signal, onSignal);
  });
}
