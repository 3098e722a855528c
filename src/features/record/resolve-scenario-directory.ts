import { join, resolve } from 'node:path';
import { resolvePathInside } from '../../storage/path-confinement.js';
import { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { DEFAULT_SCENARIO } from '../../storage/workspace.js';
import { toDisplayPath } from '../../support/call-site.js';
import { MockwrightError } from '../../support/errors.js';

/** A single, non-hidden directory name that is valid on Windows, macOS and Linux. */
const PORTABLE_DIRECTORY_NAME =
  /^(?![. ]|(con|prn|aux|nul|com\d|lpt\d)(\.|$))[^\p{Cc}<>:"/\\|?*]{1,60}(?<![. ])$/iu;

export function assertScenarioName(name: string): void {
  if (PORTABLE_DIRECTORY_NAME.test(name)) return;
  throw new MockwrightError(
    'A scenario\'s name must be one directory name inside scenarios/, such as "checkout". A path, which could lead outside it, is rejected, as are more than 60 characters, a leading dot and the characters <>:"|?*.',
  );
}

/** Returns the directory for the scenario `name`. Neither it nor `root` has to exist. */
export function resolveScenarioDirectory(root: string, name: string): ScenarioDirectory {
  const label = toDisplayPath(resolve(root));
  if (name === DEFAULT_SCENARIO) return new ScenarioDirectory(name, resolve(root), label);
  assertScenarioName(name);
  const path = resolvePathInside(join(resolve(root), 'scenarios'), name, `${label}/scenarios`);
  return new ScenarioDirectory(name, path, `${label}/scenarios/${name}`);
}
