import * as v from 'valibot';
import { summarizeExchange } from '../../../features/authoring/summaries.js';
import { LIMITS } from '../../../support/limits.js';
import { defineTool } from '../tool.js';
import { defineIntegerArgument } from './arguments.js';
import { summarizeMessageJournal } from './websockets.js';

export const listReceivedRequestsTool = defineTool({
  name: 'list_received_requests',
  description:
    'Lists the requests that the mock has received, most recent first, each with the scenario and the mapping that served it. ' +
    'Scenarios on a dedicated port are included, and WebSocket messages are listed in messages. Use it to see the real traffic that a mapping must match. ' +
    'Credentials are masked, and bodyTruncated marks a truncated body.',
  effect: 'read',
  input: {
    limit: v.optional(
      defineIntegerArgument(1, 'The maximum number of requests to return.'),
      LIMITS.mcpListedRequests,
    ),
  },
  run({ limit }, { controller }) {
    const { journal } = controller;
    const { totalCount, exchanges } = journal.listExchanges({}, { limit });
    const { evictedCount } = journal.getJournalStatus();
    return {
      total: totalCount,
      truncated: totalCount > limit,
      ...(evictedCount > 0 && { droppedFromJournal: evictedCount }),
      requests: exchanges.map(summarizeExchange),
      ...summarizeMessageJournal(controller, limit),
    };
  },
});
