import * as v from 'valibot';
import { defineTool } from '../tool.js';
import { defineIntegerArgument, defineStringArgument } from './arguments.js';

export const verifyMappingMatchesTool = defineTool({
  name: 'verify_mapping_matches',
  description:
    'Tests the received requests again, against the mappings as they are now. Use it after a change to find the URLs that no longer match, ' +
    'each with the fields that differ, and the contractViolations that would fail a test. It changes nothing, and ignores state machines and times limits. ' +
    'A stub with a where predicate cannot be tested this way, and is listed under notVerifiableMappings. ' +
    'A request whose result depends on such a stub or on a masked value is listed under notVerifiableRequests.',
  effect: 'read',
  input: {
    id: v.optional(defineStringArgument('Check this one mapping. Omit for all.')),
    limit: v.optional(
      defineIntegerArgument(1, 'The number of requests to check, most recent first. Omit for all.'),
    ),
  },
  run: ({ id, limit }, { controller }) => controller.authoring.verifyMappingMatches(id, limit),
});
