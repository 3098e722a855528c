import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDirectory, listFiles } from '../../../storage/files.js';
import type { MockOptions } from '../../../storage/settings/options.js';
import { toDisplayPath } from '../../../support/call-site.js';
import { rmSync } from '../../../support/file-system.js';
import { createRandomId } from '../../../support/ids.js';
import { mapValues } from '../../../support/objects.js';
import { isFaultsRun } from '../../faults/active-run.js';
import { readCoverageOption, withSlot } from '../options.js';
import { DATA_DIRECTORY_VARIABLE } from './worker-data.js';

/** A preset's mock that has the option `coverage`. Projects that share a mock share its gate. */
export interface CoverageGate {
  name: string;
  options: MockOptions;
  /** One slot for each project. A slot is a subdirectory of `dataDirectory` for worker data. */
  slots: string[];
}

/** The coverage gates of one test runner, stored in its main process. */
export class GateRegistry {
  readonly dataDirectory: string = join(tmpdir(), `mockwright-coverage-${createRandomId()}`);
  readonly #gatesByKey = new Map<string, CoverageGate>();
  #slotCount = 0;

  get all(): CoverageGate[] {
    return [...this.#gatesByKey.values()];
  }

  /** The environment variables to set in each worker. */
  get environmentVariables(): Record<string, string> {
    return { [DATA_DIRECTORY_VARIABLE]: this.dataDirectory };
  }

  get hasWorkerData(): boolean {
    return listFiles(this.dataDirectory, 'the coverage data').length > 0;
  }

  /**
   * Allocates a slot for each of a project's `mocks` that has the option `coverage`. Returns the
   * slots, and the options to send to the workers.
   */
  registerMocks(mocks: Record<string, MockOptions>): {
    mocks: Record<string, MockOptions>;
    slots: string[];
  } {
    const slots: string[] = [];
    const workerOptions = mapValues(mocks, (options, name) => {
      readCoverageOption(options.coverage);
      if (!options.coverage || isFaultsRun()) return options;
      const slot = String(this.#slotCount++);
      slots.push(slot);
      this.#getOrCreateGate(name, options).slots.push(slot);
      return { ...options, coverage: withSlot(options.coverage, slot) };
    });
    return { mocks: workerOptions, slots };
  }

  /** Returns whether a test file has started a mock in any of `slots`. */
  hasUsedSlot(slots: readonly string[]): boolean {
    return slots.some((slot) => isDirectory(join(this.dataDirectory, slot)));
  }

  /** Deletes the worker data, so that the next run in watch mode starts empty. */
  discardData(): void {
    rmSync(this.dataDirectory, { recursive: true, force: true });
  }

  #getOrCreateGate(name: string, options: MockOptions): CoverageGate {
    const { root, openapi, mappings, coverage } = options;
    const key = JSON.stringify([name, root, openapi, mappings, coverage]);
    return this.#gatesByKey.getOrInsertComputed(key, () => ({ name, options, slots: [] }));
  }
}

/**
 * Mocks of different projects can have the same name, or none. Prefixes a duplicate name with the
 * mock's `root`, and appends a number if it is still a duplicate.
 */
export function disambiguateGateNames(gates: readonly CoverageGate[]): CoverageGate[] {
  const hasDuplicateName = (list: readonly CoverageGate[], { name }: CoverageGate): boolean =>
    list.filter((gate) => gate.name === name).length > 1;
  return gates
    .map((gate) => {
      const root = toDisplayPath(gate.options.root ?? '.');
      return hasDuplicateName(gates, gate)
        ? { ...gate, name: `${root} ${gate.name}`.trim() }
        : gate;
    })
    .map((gate, index, list) =>
      hasDuplicateName(list, gate) ? { ...gate, name: `${gate.name} ${index + 1}` } : gate,
    );
}
