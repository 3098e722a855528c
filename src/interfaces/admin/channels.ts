import { MockwrightError } from '../../support/errors.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';
import { BODY_LABEL, parseId, requireJsonBody } from './input.js';
import { serializeChannel } from './message-serializers.js';
import { createListResponse, EMPTY_JSON_RESPONSE, mapLazily } from './responses.js';

const WIREMOCK_CLOSE_FRAME = { code: 1000, reason: 'Closed by server' };

function listChannels({ controller }: AdminRequest): AdminResponse {
  const connections = controller.messages.listOpenConnections();
  return createListResponse('channels', mapLazily(connections, serializeChannel), {
    meta: { total: connections.length },
  });
}

function getChannel({ controller, params }: AdminRequest): AdminResponse {
  const id = parseId(params['id']);
  const connection = controller.messages
    .listOpenConnections()
    .find((candidate) => candidate.id === id);
  if (connection) return { json: serializeChannel(connection) };
  throw new MockwrightError(`There is no open channel with the id "${id}".`, 'not-found');
}

function sendToChannels(request: AdminRequest): AdminResponse {
  const recipients = request.controller.messages.sendToConnections(
    requireJsonBody(request),
    BODY_LABEL,
  );
  return createListResponse('channels', mapLazily(recipients, serializeChannel), {
    channelsMessaged: recipients.length,
  });
}

function rejectFixedChannel(): never {
  throw new MockwrightError(
    'Fixed channels and channel providers are not supported. A channel is a WebSocket that a client opens.',
    'unsupported',
  );
}

export const channelRoutes: readonly AdminRoute[] = [
  { route: 'GET /channels', handle: listChannels },
  { route: 'GET /channels/{id}', handle: getChannel },
  {
    route: 'DELETE /channels/{id}',
    handle({ controller, params }) {
      controller.messages.closeConnection(parseId(params['id']), WIREMOCK_CLOSE_FRAME);
      return EMPTY_JSON_RESPONSE;
    },
  },
  { route: 'POST /channels/send', handle: sendToChannels },
  { route: 'POST /channels', handle: rejectFixedChannel },
  {
    route: 'GET /channel-providers',
    handle: () => ({ json: { channelProviders: [], meta: { total: 0 } } }),
  },
  { route: 'POST /channel-providers', handle: rejectFixedChannel },
];
