import { join } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import type { OperationContext } from '../../control/operation-context.js';
import { listFiles } from '../../storage/files.js';
import { MockwrightError } from '../../support/errors.js';
import { formatQuotedList, suggestNearestName } from '../../support/text.js';
import type { GenerateOptions, GenerateResult } from './generate-types.js';
import { generateMappings } from './generate/mappings.js';
import { planGeneration } from './generate/plan.js';

const MAX_LISTED_FILES = 100;

/** Generates mappings from the document at the path `file`, and writes no file. */
export async function generateInMemory(
  { host }: OperationContext,
  file: string,
  options?: GenerateOptions,
): Promise<GenerateResult> {
  const plan = planGeneration(host, await generateMappings(host, file, options), 'memory');
  plan.activateMappings();
  return plan.result;
}

/** Generates mappings from the document `name` in `<root>/openapi/`, and saves them if the mock persists. */
export async function generateFromRoot(
  { host }: OperationContext,
  name: string,
  { basePath, dryRun }: { basePath?: string | undefined; dryRun: boolean },
  signal: AbortSignal,
): Promise<GenerateResult> {
  const generated = await generateMappings(host, locateSpecification(host, name), { basePath });
  signal.throwIfAborted();
  if (host.destination === 'files') reloadSelectedScenario(host);
  const plan = planGeneration(host, generated, host.destination);
  if (dryRun) return plan.result;
  plan.save();
  plan.activateMappings();
  return plan.result;
}

function locateSpecification({ workspace }: FeatureHost, name: string): string {
  if (/[/\\\n]|^\.\.?$/.test(name)) {
    throw new MockwrightError(
      "Argument 'specificationFile' must be the name of a file in the openapi directory, and not a path or a document.",
    );
  }
  if (!workspace)
    throw new MockwrightError(
      'This mock has no root, so it has no openapi directory. Start it with the option "root".',
    );
  const label = `${workspace.label}/openapi`;
  const names = listFiles(workspace.openapiPath, label).filter((other) => !other.includes('/'));
  if (!names.includes(name)) {
    throw new MockwrightError(
      `${label} has no file "${name}".${suggestNearestName(name, names)} It contains: ${formatQuotedList(names.slice(0, MAX_LISTED_FILES))}.`,
      'not-found',
    );
  }
  return join(workspace.openapiPath, name);
}

/**
 * Reloads the mapping files, so that the result also reports edits made since the mock read them.
 */
function reloadSelectedScenario({ scenarios }: FeatureHost): void {
  const [error] = scenarios.reloadFiles(scenarios.selected).errors;
  if (error !== undefined) throw new MockwrightError(`${error}\nFix that file, and retry.`);
}
