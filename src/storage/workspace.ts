import { basename, dirname, join, resolve } from 'node:path';
import { toDisplayPath } from '../support/call-site.js';
import { MockwrightError } from '../support/errors.js';
import { formatQuotedList, suggestNearestName } from '../support/text.js';
import { isDirectory, listVisibleEntries } from './files.js';
import { resolvePathInside } from './path-confinement.js';
import { ScenarioDirectory } from './scenario-directory.js';

export const DEFAULT_SCENARIO = 'default';

/** The root directory and its scenarios. */
export class Workspace {
  readonly root: string;
  /** The path as messages display it. */
  readonly label: string;

  constructor(root: string) {
    this.root = resolve(root);
    this.label = toDisplayPath(this.root);
    if (!isDirectory(this.root)) throw createMissingRootError(this.root, root);
    if (basename(this.root) === 'mappings' && !isDirectory(join(this.root, 'mappings'))) {
      throw new MockwrightError(
        `The root "${this.label}" is the mappings directory itself. Set root to its parent directory.`,
      );
    }
  }

  get scenariosPath(): string {
    return join(this.root, 'scenarios');
  }

  get openapiPath(): string {
    return join(this.root, 'openapi');
  }

  /** Throws for a dangling symbolic link, which would otherwise disable the contract checks. */
  hasOpenapiDirectory(): boolean {
    if (isDirectory(this.openapiPath)) return true;
    const entry = listVisibleEntries(this.root).find(({ name }) => name === 'openapi');
    if (!entry?.isSymbolicLink()) return false;
    throw new MockwrightError(
      `${this.label}/openapi is a symbolic link whose target is not a directory. Restore the target, or delete the link.`,
    );
  }

  listScenarioNames(): string[] {
    const names = listDirectoryNames(this.scenariosPath);
    if (names.includes(DEFAULT_SCENARIO)) {
      throw new MockwrightError(
        `${this.label}/scenarios/default cannot be served: "default" is the root directory itself. Rename it, or move its files to the root.`,
      );
    }
    return [DEFAULT_SCENARIO, ...names];
  }

  /** Whether `name`, which must come from `listScenarioNames`, still exists. */
  hasScenario(name: string): boolean {
    return name === DEFAULT_SCENARIO || isDirectory(join(this.scenariosPath, name));
  }

  /** `name` must come from `listScenarioNames`. */
  openScenario(name: string): ScenarioDirectory {
    if (name === DEFAULT_SCENARIO) return new ScenarioDirectory(name, this.root, this.label);
    const path = resolvePathInside(this.scenariosPath, name, `${this.label}/scenarios`);
    return new ScenarioDirectory(name, path, `${this.label}/scenarios/${name}`, this.root);
  }
}

function listDirectoryNames(path: string): string[] {
  return listVisibleEntries(path)
    .filter(
      (entry) =>
        entry.isDirectory() || (entry.isSymbolicLink() && isDirectory(join(path, entry.name))),
    )
    .map(({ name }) => name);
}

function createMissingRootError(path: string, configuredRoot: string): MockwrightError {
  let existingAncestor = dirname(path);
  while (!isDirectory(existingAncestor) && dirname(existingAncestor) !== existingAncestor)
    existingAncestor = dirname(existingAncestor);
  const siblings = listDirectoryNames(existingAncestor).filter((name) => name !== 'node_modules');
  return new MockwrightError(
    `The root "${configuredRoot}" is not a directory.${suggestNearestName(basename(path), siblings)} ` +
      `The directories in ${existingAncestor} are: ${formatQuotedList(siblings.slice(0, 30))}. Create it, or correct the root.`,
    'not-found',
  );
}
