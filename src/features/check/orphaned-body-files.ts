import { posix } from 'node:path';
import { normalizeBodyFileName } from '../../core/mapping/response-body.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { isMockwrightError } from '../../support/errors.js';
import { readFileSync } from '../../support/file-system.js';
import { createErrorFinding, createFileFinding } from './finding.js';
import type { Finding } from './finding.js';
import type { RootScanResult } from './scan-root.js';

/**
 * Returns a finding for each body file that no mapping references, in the file's scenario or in any
 * scenario that shares an inheritance chain with it.
 */
export function findOrphanedBodyFiles(
  { scenarios, invalidFilePaths }: RootScanResult,
  messageFileNames: readonly string[],
): Finding[] {
  // An invalid mapping file may still reference a body file, so its raw text is searched too.
  const invalidFileText = [...invalidFilePaths].map(readFileOrEmpty).join('\n');
  const isReferenced = createReferencePredicate(scenarios, messageFileNames);
  return scenarios.flatMap((scenario) => {
    const directory = scenario.directory as ScenarioDirectory;
    try {
      const names = directory.listBodyFileNames();
      return names
        .filter((name) => !isReferenced(scenario, name) && !invalidFileText.includes(name))
        .map((name) =>
          createFileFinding(
            'orphaned-body-file',
            `${directory.label}/__files/${name}`,
            ORPHANED_FILE_MESSAGE,
          ),
        );
    } catch (error) {
      if (!isMockwrightError(error)) throw error;
      return createErrorFinding(`${directory.label}/__files`, error);
    }
  });
}

const ORPHANED_FILE_MESSAGE =
  'No mapping references this file, so it is served only for a GET of its own path. Reference it in a "bodyFileName", or delete it.';

function readFileOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    // `scanRoot` has already reported this error.
    return '';
  }
}

/** `otherNames` count as references from every scenario. */
function createReferencePredicate(
  scenarios: readonly ScenarioView[],
  otherNames: readonly string[],
): (scenario: ScenarioView, name: string) => boolean {
  // Two scenarios share an inheritance chain if they share that of a leaf, which none extends.
  const parents = new Set(scenarios.flatMap((scenario) => scenario.parents));
  const leaves = scenarios.filter((scenario) => !parents.has(scenario));
  const leavesByScenario = new Map<ScenarioView, Set<ScenarioView>>();
  const getLeaves = (scenario: ScenarioView): Set<ScenarioView> =>
    leavesByScenario.getOrInsertComputed(scenario, () => new Set());
  for (const leaf of leaves) for (const layer of leaf.inheritanceChain) getLeaves(layer).add(leaf);

  // For each reference, the leaves of each scenario that has it.
  const referrersByName = new Map<string, Set<Set<ScenarioView>>>();
  const referrersByTemplate = new Map<string, Set<Set<ScenarioView>>>();
  const addReferences = (names: readonly string[], referrer: Set<ScenarioView>): void => {
    for (const name of names.map(resolveBodyFileName)) {
      // File names are case-insensitive on macOS and Windows, so compare in lower case.
      referrersByName.getOrInsertComputed(name.toLowerCase(), () => new Set()).add(referrer);
      if (name.includes('{{'))
        referrersByTemplate.getOrInsertComputed(name, () => new Set()).add(referrer);
    }
  };
  addReferences(otherNames, new Set(leaves));
  for (const scenario of scenarios) {
    const stubs = scenario.listLoadedStubs();
    addReferences(
      stubs.flatMap(({ mapping }) => mapping.response.bodyFileName ?? []),
      getLeaves(scenario),
    );
  }
  const patterns = [...referrersByTemplate].map(
    ([name, referrers]) => [toFileNamePattern(name), referrers] as const,
  );

  return (scenario, name) => {
    const ownLeaves = getLeaves(scenario);
    const sharesChain = (referrers?: Set<Set<ScenarioView>>): boolean =>
      referrers !== undefined &&
      (referrers.has(ownLeaves) ||
        referrers.values().some((otherLeaves) => !otherLeaves.isDisjointFrom(ownLeaves)));
    return (
      sharesChain(referrersByName.get(name.normalize('NFC').toLowerCase())) ||
      patterns.some(([pattern, referrers]) => pattern.test(name) && sharesChain(referrers))
    );
  };
}

/** Returns `name` relative to `__files`. It may leave the directory with `..` and re-enter it. */
function resolveBodyFileName(name: string): string {
  return posix
    .relative('/__files', posix.join('/__files', normalizeBodyFileName(name)))
    .normalize('NFC');
}

/**
 * Returns a pattern for a templated `name`. Any text matches between its first `{{` and its last
 * `}}`.
 */
function toFileNamePattern(name: string): RegExp {
  const prefix = name.slice(0, name.indexOf('{{'));
  const suffix = name.includes('}}') ? name.slice(name.lastIndexOf('}}') + 2) : '';
  return new RegExp(
    `^${prefix.startsWith('..') ? '' : RegExp.escape(prefix)}.*${RegExp.escape(suffix)}$`,
    's',
  );
}
