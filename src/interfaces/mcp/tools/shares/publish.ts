import * as v from 'valibot';
import { PROVIDER_NAMES } from '../../../../features/share/tunnel/provider.js';
import { MockwrightError } from '../../../../support/errors.js';
import { LIMITS } from '../../../../support/limits.js';
import { defineTool } from '../../tool.js';
import { defineStringArgument } from '../arguments.js';
import { clamp, defineBooleanArgument, shareArgument } from './arguments.js';

const PORT_RANGE_MESSAGE = 'must be a port from 1 to 65535.';
const TIMEOUT_DESCRIPTION =
  'It waits up to 30 s; if the state is still "starting", call list_shares later.';

export const listSharesTool = defineTool({
  name: 'list_shares',
  description:
    'Lists the shares with their state, their links, the people who have them open, and their comment counts.',
  effect: 'read',
  input: {},
  run: (_args, { controller }) => controller.share.listShares(),
});

export const shareTool = defineTool({
  name: 'share',
  description:
    'Publishes a running app, identified by its port or its url, so that reviewers can use it and pin comments to it. ' +
    'Give reviewers the complete publicURL, which contains the key; hostURL is for the developer only. ' +
    `The user must have allowed the provider, and may be asked to confirm a public one. ${TIMEOUT_DESCRIPTION}`,
  effect: 'write',
  usesNetwork: true,
  input: {
    port: v.optional(
      v.pipe(
        v.number(),
        v.integer(),
        v.minValue(1, PORT_RANGE_MESSAGE),
        v.maxValue(65_535, PORT_RANGE_MESSAGE),
        v.description("The app's port on this machine."),
      ),
    ),
    url: v.optional(
      defineStringArgument('Instead of port: a loopback URL, whose path the link opens.'),
    ),
    provider: v.optional(
      v.pipe(
        v.picklist(PROVIDER_NAMES),
        v.description('local works on this machine only. The others are public tunnels.'),
      ),
      'local',
    ),
    name: v.optional(
      defineStringArgument(
        'A name for the share. Reusing the name of a stopped share preserves its comments.',
      ),
    ),
    collaboration: defineBooleanArgument(
      'Adds the overlay for comments, and collects browser errors.',
    ),
  },
  run({ port, url, ...options }, { controller, clientName, signal }) {
    const target = port ?? url;
    if (target === undefined || (port !== undefined && url !== undefined))
      throw new MockwrightError("Pass either the argument 'port' or the argument 'url'.");
    return controller.share.publishShare({ ...options, target }, { client: clientName, signal });
  },
});

export const startShareTool = defineTool({
  name: 'start_share',
  description: `Starts a stopped share again, with its comments and a new link. The user may be asked to confirm. ${TIMEOUT_DESCRIPTION}`,
  effect: 'write',
  usesNetwork: true,
  input: { share: shareArgument },
  run: (args, { controller, clientName, signal }) =>
    controller.share.startShare(args.share, { client: clientName, signal }),
});

export const stopShareTool = defineTool({
  name: 'stop_share',
  description:
    'Stops a share and its tunnel. Its link expires permanently, and its comments are preserved.',
  effect: 'write',
  input: { share: shareArgument },
  run: (args, { controller }) => controller.share.stopShare(args.share),
});

export const getLogsTool = defineTool({
  name: 'get_logs',
  description:
    "Returns the latest lines of a share's log, oldest first: what its tunnel program printed, and when the app did not respond. Tokens are removed.",
  effect: 'read',
  input: {
    share: shareArgument,
    lines: v.optional(
      v.pipe(v.number(), v.description('The number of lines, from 1 to 2000.')),
      200,
    ),
  },
  run: (args, { controller }) =>
    controller.share.getLogLines(
      args.share,
      clamp(Math.floor(args.lines), 1, LIMITS.shareLogLines),
    ),
});
