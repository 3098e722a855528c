import * as v from 'valibot';
import {
  integerSchema,
  millisecondsSchema,
  optionalUnknownSchema,
} from '../../core/mapping/pattern-schema.js';
import type { MessageFilter } from '../../features/messages/operations/journal.js';
import type { MessageRecord } from '../../features/messages/records.js';
import { MockwrightError } from '../../support/errors.js';
import { createStrictObjectSchema } from '../../support/validation.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';
import { parseBody, parseId, parseMetadataPattern, requireJsonBody } from './input.js';
import { serializeMessageEvent } from './message-serializers.js';
import { createListResponse, EMPTY_JSON_RESPONSE, mapLazily } from './responses.js';

interface WaitCommand {
  pattern?: unknown;
  timeoutMillis?: number;
  count?: number;
}

const waitCommandSchema = createStrictObjectSchema({
  pattern: optionalUnknownSchema,
  timeoutMillis: v.nullish(millisecondsSchema),
  count: v.nullish(v.pipe(integerSchema, v.minValue(0))),
});

function getJournalFields({ controller }: AdminRequest): { messageJournalDisabled: boolean } {
  return { messageJournalDisabled: !controller.journal.getJournalStatus().isEnabled };
}

function createEventsResponse(
  records: readonly MessageRecord[],
  extraFields?: object,
): AdminResponse {
  return createListResponse(
    'messageServeEvents',
    mapLazily(records, serializeMessageEvent),
    extraFields,
  );
}

function parseFilter(request: AdminRequest): MessageFilter {
  return { pattern: requireJsonBody(request), requireComplete: request.requireCompleteJournal };
}

function countMessages(request: AdminRequest): AdminResponse {
  const { totalCount } = request.controller.messages.listMessages(parseFilter(request), 0);
  const fields = getJournalFields(request);
  return { json: { count: fields.messageJournalDisabled ? -1 : totalCount, ...fields } };
}

function getMessage({ controller, params }: AdminRequest): AdminResponse {
  const id = parseId(params['id']);
  const [record] = controller.messages.listMessages({ id }).messages;
  if (record) return { json: serializeMessageEvent(record) };
  throw new MockwrightError(`The journal has no message with the id "${id}".`, 'not-found');
}

function waitForMessages(request: AdminRequest, fixedCount?: number): Promise<MessageRecord[]> {
  const {
    pattern,
    timeoutMillis = 0,
    count = 1,
  } = parseBody<WaitCommand>(request, waitCommandSchema);
  const filter = { pattern, requireComplete: request.requireCompleteJournal };
  return request.controller.messages.waitForMessages(filter, fixedCount ?? count, timeoutMillis);
}

/** As in WireMock, a pattern matches sent messages as well as received ones. */
export const messageRoutes: readonly AdminRoute[] = [
  {
    route: 'GET /messages',
    handle: (request) =>
      createEventsResponse(
        request.controller.messages.listMessages().messages.reverse(),
        getJournalFields(request),
      ),
  },
  {
    route: 'DELETE /messages',
    handle({ controller }) {
      controller.messages.clearMessages();
      return EMPTY_JSON_RESPONSE;
    },
  },
  { route: 'POST /messages/count', handle: countMessages },
  {
    route: 'POST /messages/find',
    handle: (request) =>
      createEventsResponse(request.controller.messages.listMessages(parseFilter(request)).messages),
  },
  {
    route: 'POST /messages/remove',
    handle: (request) =>
      createEventsResponse(
        request.controller.messages.removeMessages({ pattern: requireJsonBody(request) }),
      ),
  },
  {
    route: 'POST /messages/remove-by-metadata',
    handle: (request) =>
      createEventsResponse(
        request.controller.messages.removeMessages({ stubMetadata: parseMetadataPattern(request) }),
      ),
  },
  {
    route: 'POST /messages/wait',
    async handle(request) {
      const [record] = await waitForMessages(request, 1);
      return { json: record ? serializeMessageEvent(record) : null };
    },
  },
  {
    route: 'POST /messages/wait-for-count',
    handle: async (request) =>
      createEventsResponse(await waitForMessages(request), getJournalFields(request)),
  },
  { route: 'GET /messages/{id}', handle: getMessage },
  {
    route: 'DELETE /messages/{id}',
    handle({ controller, params }) {
      controller.messages.removeMessages({ id: parseId(params['id']) });
      return EMPTY_JSON_RESPONSE;
    },
  },
];
