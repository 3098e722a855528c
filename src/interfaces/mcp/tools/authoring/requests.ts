import * as v from 'valibot';
import { defineTool } from '../../tool.js';
import { defineStatusArgument, requestArguments } from './arguments.js';

export const explainRequestTool = defineTool({
  name: 'explain_request',
  description:
    'Returns the mapping that matches a request now, or else the nearest mappings and each field that differs, and any contractViolations. ' +
    'Use it to learn whether the app, a stub or a mapping is wrong before you change one. ' +
    'A field whose value was masked or truncated cannot be compared, and is listed under unverifiable.',
  effect: 'read',
  input: requestArguments,
  run: (args, { controller }) => controller.authoring.explainSelectedRequest(args),
});

export const suggestMappingTool = defineTool({
  name: 'suggest_mapping',
  description:
    'Suggests a mapping for a request that no mapping matches, ready for create_mapping, with a response from the specification where there is one. ' +
    'It matches no credential, UUID or timestamp, so that it also matches in the next run. It changes nothing. Read the warnings.',
  effect: 'read',
  usesNetwork: true,
  input: {
    ...requestArguments,
    status: v.optional(
      defineStatusArgument("The response status. Omit for the operation's first success status."),
    ),
  },
  run: ({ status, ...selection }, { controller }) =>
    controller.authoring.suggestMappingForRequest(selection, status),
});
