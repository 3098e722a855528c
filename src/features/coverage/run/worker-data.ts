import { join } from 'node:path';
import { listVisibleEntries } from '../../../storage/files.js';
import { writeAtomically } from '../../../storage/write.js';
import { mkdirSync, readFileSync } from '../../../support/file-system.js';
import { createRandomId } from '../../../support/ids.js';
import type { CoverageData } from '../coverage-data.js';

/**
 * The environment variable that names the directory for worker data. Each test runner process uses
 * a new directory.
 */
export const DATA_DIRECTORY_VARIABLE = 'MOCKWRIGHT_COVERAGE_DATA';

/**
 * The slot for mocks that a test file configures itself. Their data counts for every gate that has
 * the same documents.
 */
export const UNASSIGNED_SLOT = 'own';

export interface WorkerData extends CoverageData {
  /** Absolute paths. */
  documents: string[];
}

/**
 * Creates the slot's directory, which marks it as used. Returns a function that saves `WorkerData`
 * in it.
 */
export function openSlot(
  dataDirectory: string,
  slot: string = UNASSIGNED_SLOT,
): (data: WorkerData) => void {
  const path = join(dataDirectory, slot);
  mkdirSync(path, { recursive: true });
  return (data) =>
    writeAtomically(
      join(path, `${createRandomId()}.json`),
      `the coverage data in ${dataDirectory}`,
      JSON.stringify(data),
    );
}

export function readSlot(dataDirectory: string, slot: string): WorkerData[] {
  return listVisibleEntries(join(dataDirectory, slot)).map(
    ({ name }) => JSON.parse(readFileSync(join(dataDirectory, slot, name), 'utf8')) as WorkerData,
  );
}
