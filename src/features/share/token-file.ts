import { randomBytes } from 'node:crypto';
import { join, resolve } from 'node:path';
import { describeFileError } from '../../storage/files.js';
import { getRunDataDirectory } from '../../storage/run-data-directory.js';
import { writeRunData } from '../../storage/run-data.js';
import { writeAtomically } from '../../storage/write.js';
import { toDisplayPath } from '../../support/call-site.js';
import { MockwrightError } from '../../support/errors.js';
import { chmodSync, statSync } from '../../support/file-system.js';

const DEFAULT_FILE_NAME = 'api-token';
const OWNER_ONLY_MODE = 0o600;

export function generateSecret(): string {
  return randomBytes(24).toString('base64url');
}

/**
 * Returns the path of the bearer token file, and creates it if it is missing or empty. An existing
 * token is preserved, so that clients stay authorized.
 */
export function ensureTokenFile(root: string, configuredPath: string | undefined): string {
  const explicitPath =
    configuredPath ?? (process.env['MOCKWRIGHT_API_TOKEN_FILE']?.trim() || undefined);
  const runDataDirectory = getRunDataDirectory(root);
  const path = resolve(explicitPath ?? join(runDataDirectory, DEFAULT_FILE_NAME));
  const label = `the token file ${toDisplayPath(path)}`;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile())
    throw new MockwrightError(`Cannot use ${label}: it is not a regular file.`);
  if (stats?.size) restrictToOwner(path, label, stats.mode);
  else if (explicitPath)
    writeAtomically(path, label, `${generateSecret()}\n`, { mode: OWNER_ONLY_MODE });
  else writeRunData(runDataDirectory, DEFAULT_FILE_NAME, `${generateSecret()}\n`, OWNER_ONLY_MODE);
  return path;
}

function restrictToOwner(path: string, label: string, mode: number): void {
  try {
    if (mode & 0o077) chmodSync(path, mode & 0o700);
  } catch (error) {
    throw new MockwrightError(
      `Other users can read ${label}, and its mode cannot be changed: ${describeFileError(error)}. Pass --token-file with a file that you own.`,
    );
  }
}
