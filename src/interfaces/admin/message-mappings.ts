import type { MessageMappingRecord } from '../../features/messages/records.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';
import { parseCount, parseId, parseMetadataPattern, requireJsonBody } from './input.js';
import { serializeMessageMapping } from './message-serializers.js';
import { createListResponse, EMPTY_JSON_RESPONSE, mapLazily } from './responses.js';

function createPageResponse(
  { query }: AdminRequest,
  records: MessageMappingRecord[],
): AdminResponse {
  const page = records.slice(parseCount(query, 'offset')).slice(0, parseCount(query, 'limit'));
  return createListResponse('messageMappings', mapLazily(page, serializeMessageMapping), {
    meta: { total: records.length },
  });
}

/** As in WireMock, no route writes a file. */
export const messageMappingRoutes: readonly AdminRoute[] = [
  {
    route: 'GET /message-mappings',
    handle: (request) =>
      createPageResponse(request, request.controller.messages.listMessageMappings()),
  },
  {
    route: 'POST /message-mappings',
    handle: (request) => ({
      status: 201,
      json: serializeMessageMapping(
        request.controller.messages.createMessageMapping(requireJsonBody(request)),
      ),
    }),
  },
  {
    route: 'DELETE /message-mappings',
    handle({ controller }) {
      controller.messages.deleteMessageMappings();
      return EMPTY_JSON_RESPONSE;
    },
  },
  {
    route: 'GET /message-mappings/{id}',
    handle: ({ controller, params }) => ({
      json: serializeMessageMapping(controller.messages.getMessageMapping(parseId(params['id']))),
    }),
  },
  {
    route: 'PUT /message-mappings/{id}',
    handle(request) {
      const { controller, params } = request;
      const change = controller.messages.updateMessageMapping(
        parseId(params['id']),
        requireJsonBody(request),
      );
      return { json: serializeMessageMapping(change) };
    },
  },
  {
    route: 'DELETE /message-mappings/{id}',
    handle({ controller: { messages }, params }) {
      const id = parseId(params['id']);
      // WireMock responds 200 for an unknown ID.
      if (messages.listMessageMappings().some((record) => record.id === id))
        messages.deleteMessageMapping(id);
      return EMPTY_JSON_RESPONSE;
    },
  },
  {
    route: 'POST /message-mappings/find-by-metadata',
    handle: (request) =>
      createPageResponse(
        request,
        request.controller.messages.listMessageMappings(parseMetadataPattern(request)),
      ),
  },
  {
    route: 'POST /message-mappings/remove-by-metadata',
    handle(request) {
      request.controller.messages.deleteMessageMappings(parseMetadataPattern(request));
      return EMPTY_JSON_RESPONSE;
    },
  },
];
