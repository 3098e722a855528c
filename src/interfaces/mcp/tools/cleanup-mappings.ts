import * as v from 'valibot';
import { createDryRunResult, defineTool, dryRunArgument } from '../tool.js';
import type { Tool } from '../tool.js';
import { defineStringArgument } from './arguments.js';

/** A large recording has a change for each request, which would fill a model's context. */
const MAX_LISTED_CHANGES = 100;

const cleanupMappingsTool = defineTool({
  name: 'cleanup_mappings',
  description:
    'Turns the recorded mappings of the selected scenario into a flexible mock: ids, UUIDs and timestamps become patterns, echoed values become templates, and duplicates are merged. ' +
    'Every recorded request is replayed first, and a mapping whose response would change stays specific. ' +
    'The result is a new scenario, written to disk, or stored in memory by a mock that does not persist; the recording is not modified. ' +
    'It contains only HTTP mappings and __files, and droppedMappingDirectories lists the directories that are not copied. Use select_scenario to serve it.',
  effect: 'write',
  input: {
    targetScenario: v.optional(
      defineStringArgument(
        "The new scenario's name: one directory name that does not exist yet. Omit it for a suggested one.",
      ),
    ),
    dryRun: dryRunArgument,
  },
  run({ targetScenario, dryRun }, { controller }) {
    const { changes, ...report } = controller.record.cleanUpScenario({
      target: targetScenario,
      dryRun,
    });
    const result = {
      ...report,
      landed: report.folder === undefined ? 'memory' : 'files',
      changes: changes.slice(0, MAX_LISTED_CHANGES),
      ...(changes.length > MAX_LISTED_CHANGES && {
        changesNotShown: changes.length - MAX_LISTED_CHANGES,
      }),
    };
    return dryRun ? createDryRunResult('cleanup_mappings', result) : { dryRun, ...result };
  },
});

export const cleanupTools: readonly Tool[] = [cleanupMappingsTool];
