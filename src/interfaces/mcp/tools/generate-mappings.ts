import * as v from 'valibot';
import type { GenerateResult } from '../../../features/openapi/generate-types.js';
import { createDryRunResult, defineTool, dryRunArgument } from '../tool.js';
import type { Tool } from '../tool.js';
import { defineStringArgument } from './arguments.js';

const TOOL_NAME = 'generate_mappings_from_openapi';
/** A large specification generates thousands of mappings, which would fill a model's context. */
const MAX_LISTED_ENTRIES = 100;

const generateMappingsTool = defineTool({
  name: TOOL_NAME,
  description:
    "Builds a mapping for each operation and status of a specification in the root's openapi directory. Use it to start a scenario, or to update one to a newer specification. " +
    'It replaces what the same file produced before, and names any of those that someone has edited. ' +
    "The mappings take effect in the running mock and are written to the selected scenario's files; a mock that a test started without persist stores them in memory. " +
    'A preview also fetches externalValue URLs, where that is allowed. Read the warnings.',
  effect: 'destructive',
  usesNetwork: true,
  input: {
    specificationFile: defineStringArgument(
      'The name of a file in the openapi directory, as in petstore.yaml. Not a path, and not the content.',
    ),
    basePath: v.optional(
      defineStringArgument("A prefix that replaces the document's base path, or / for none."),
    ),
    dryRun: dryRunArgument,
  },
  async run({ specificationFile, basePath, dryRun }, { controller, signal }) {
    const result = await controller.openapi.generateFromRoot(
      specificationFile,
      { basePath, dryRun },
      signal,
    );
    return dryRun
      ? createDryRunResult(TOOL_NAME, summarizeResult(result, true))
      : { dryRun, ...summarizeResult(result, false) };
  },
});

export const generateTools: readonly Tool[] = [generateMappingsTool];

function summarizeResult(result: GenerateResult, dryRun: boolean): object {
  const { mappings, removed, edited, warnings, destination, ...rest } = result;
  const changed = mappings.filter(({ change }) => change !== 'unchanged');
  const orderedMappings = [...changed, ...mappings.filter(({ change }) => change === 'unchanged')];
  const isTruncated = [mappings, removed, warnings].some(
    ({ length }) => length > MAX_LISTED_ENTRIES,
  );
  return {
    ...rest,
    landed: destination,
    counts: {
      mappings: mappings.length,
      changed: changed.length,
      removed: removed.length,
      warnings: warnings.length,
    },
    [dryRun ? 'wouldGenerate' : 'generated']: orderedMappings.slice(0, MAX_LISTED_ENTRIES),
    [dryRun ? 'wouldRemove' : 'removed']: removed.slice(0, MAX_LISTED_ENTRIES),
    edited,
    warnings: warnings.slice(0, MAX_LISTED_ENTRIES),
    ...(isTruncated && {
      note: `A list shows its first ${MAX_LISTED_ENTRIES} entries; counts has the totals.`,
    }),
  };
}
