import { join } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import { toStandardJson, extractFirstJsonValue } from '../../formats/json/lenient-json.js';
import { listFiles, readText } from '../../storage/files.js';
import { loadJsonTree } from '../../storage/lazy-modules.js';
import { parseMappingJson } from '../../storage/mapping-file.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { FileContentError, isMockwrightError } from '../../support/errors.js';
import type { MockwrightError } from '../../support/errors.js';
import { FieldError, formatPath } from '../../support/validation.js';
import { createResourceRegistry } from './active-resources.js';
import type { FileResource } from './active-resources.js';
import { createAttachment } from './attach.js';
import { parseFileDefinition } from './definition.js';
import { mayContainLongInteger, parseItemJson } from './json-values.js';
import { Resource, withOrigin } from './resource.js';
import type { ResourceOrigin } from './resource.js';
import { createResourceStubs } from './routes.js';

export interface ResourceFileResult {
  changedFileLabels: string[];
  errors: { fileLabel: string; error: MockwrightError }[];
}

/** Serves the resource files of `scenario`. A file that has not changed keeps its current items. */
export function loadResourceFiles(
  host: FeatureHost,
  scenario: ScenarioView,
): { changedFileLabels: string[]; errors: string[] } {
  const { changedFileLabels, errors } = synchronizeResourceFiles(host, scenario);
  return { changedFileLabels, errors: errors.map(({ error }) => error.message) };
}

export function synchronizeResourceFiles(
  host: FeatureHost,
  scenario: ScenarioView,
): ResourceFileResult {
  const result: ResourceFileResult = { changedFileLabels: [], errors: [] };
  const { directory } = scenario;
  if (!directory) return result;
  const { operations } = host.getFeatureState(createAttachment);
  const filesByName = host
    .getFeatureState(createResourceRegistry)
    .fileResources.getOrInsertComputed(scenario.name, () => new Map());
  const directoryLabel = `${directory.label}/resources`;
  const runAndCollectError = (fileLabel: string, action: () => void): void => {
    try {
      action();
    } catch (error) {
      if (!isMockwrightError(error)) throw error;
      result.errors.push({ fileLabel, error });
    }
  };
  const replaceFile = (name: string, file: FileResource | undefined): void => {
    const previousFile = filesByName.get(name);
    for (const stub of previousFile?.stubs ?? []) host.stubs.removeFromLoadedStubs(scenario, stub);
    previousFile?.resource.restoreSeed();
    for (const stub of file?.stubs ?? []) host.stubs.addToLoadedStubs(scenario, stub);
    if (file) filesByName.set(name, file);
    else filesByName.delete(name);
    result.changedFileLabels.push(`${directoryLabel}/${name}`);
  };
  const loadFile = (name: string, label: string): void => {
    const text = readText(join(directory.path, 'resources', name), label);
    const previousFile = filesByName.get(name);
    if (previousFile?.text === text && previousFile.operations === operations) return;
    const resource = parseResourceFile(host, label, text);
    for (const [otherName, other] of filesByName) {
      if (otherName === name || other.resource.routeKey !== resource.routeKey) continue;
      const message = `is also the path in ${directoryLabel}/${otherName}. Merge the two files.`;
      throw resource.origin.locateError(new FieldError(['path'], message));
    }
    // A standalone mock has no test to fail, and must not replace a valid seed with an invalid one.
    if (host.settings.runMode === 'standalone') resource.getCollection();
    replaceFile(name, { resource, stubs: createResourceStubs(host, resource), text, operations });
  };
  runAndCollectError(directoryLabel, () => {
    const names = listResourceFileNames(directory).filter((name) => /\.json$/i.test(name));
    for (const name of filesByName.keys()) if (!names.includes(name)) replaceFile(name, undefined);
    for (const name of names) {
      const label = `${directoryLabel}/${name}`;
      runAndCollectError(label, () => loadFile(name, label));
    }
  });
  return result;
}

export function listResourceFileNames({ path, label }: ScenarioDirectory): string[] {
  return listFiles(join(path, 'resources'), `${label}/resources`);
}

function parseResourceFile(host: FeatureHost, label: string, text: string): Resource {
  const origin: ResourceOrigin = {
    source: { kind: 'memory', label },
    locateError: ({ path, message }) =>
      new FileContentError(
        { file: label, line: loadJsonTree().createLineFinder(text)(path) },
        `${formatPath(path) || 'a resource'} ${message}`,
      ),
  };
  if (text.trim() === '')
    throw new FileContentError(
      { file: label, line: 1 },
      'it is empty. Write a resource in it, or delete it.',
    );
  const roundedValue = parseMappingJson(text, label);
  const value = mayContainLongInteger(text)
    ? parseItemJson(extractFirstJsonValue(toStandardJson(text, 'drop')))
    : roundedValue;
  return new Resource(
    host,
    withOrigin(origin, () => parseFileDefinition(value)),
    origin,
  );
}
