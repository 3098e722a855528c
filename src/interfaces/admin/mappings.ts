import { isDeepStrictEqual } from 'node:util';
import type { MockController } from '../../control/controller.js';
import type { MappingFilter } from '../../control/mapping-filter.js';
import type { ChangeOptions, MappingChange } from '../../control/operations/mapping-commands.js';
import type { StubRecord } from '../../control/records.js';
import { validateAndNormalizeMapping } from '../../core/mapping/schema.js';
import { getDeclaredId } from '../../core/stubs/stub.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { isRecord } from '../../support/objects.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';
import {
  applyMappingDefaults,
  parseCount,
  parseId,
  parseMetadataPattern,
  requireJsonBody,
  withBodyErrors,
} from './input.js';
import { createListResponse, EMPTY_JSON_RESPONSE, mapLazily } from './responses.js';
import { serializeMapping } from './serializers.js';

function listMappings(
  { controller }: AdminRequest,
  ...args: Parameters<MockController['mappings']['listMappings']>
): AdminResponse {
  const { mappings, totalCount } = controller.mappings.listMappings(...args);
  return createListResponse('mappings', mapLazily(mappings, serializeMapping), {
    meta: { total: totalCount },
  });
}

function listMappingsPage(request: AdminRequest): AdminResponse {
  return listMappings(
    request,
    {},
    { offset: parseCount(request.query, 'offset'), limit: parseCount(request.query, 'limit') },
  );
}

function deleteMappings({ controller }: AdminRequest, filter?: MappingFilter): AdminResponse {
  controller.mappings.deleteMappings(filter);
  return EMPTY_JSON_RESPONSE;
}

function getMappingFromPath({ controller, params }: AdminRequest): StubRecord {
  return controller.mappings.getMapping(parseId(params['id']));
}

function createUnusedFilter({ requireCompleteJournal }: AdminRequest): MappingFilter {
  return { unused: { requireCompleteJournal } };
}

/** As in WireMock, only a mapping with `persistent: true` is written to a file. */
function getChangeOptions(mapping: unknown): ChangeOptions {
  return { persist: isRecord(mapping) && mapping['persistent'] === true };
}

function serializeChange({ after }: MappingChange): StubMapping {
  return serializeMapping({ id: after?.id as string, mapping: after as StubMapping });
}

function createMapping(request: AdminRequest): AdminResponse {
  const mapping = applyMappingDefaults(requireJsonBody(request));
  const change = request.controller.mappings.createMapping(mapping, getChangeOptions(mapping));
  return { status: 201, json: serializeChange(change) };
}

function updateMapping(request: AdminRequest): AdminResponse {
  const { id } = getMappingFromPath(request);
  const mapping = applyMappingDefaults(requireJsonBody(request));
  return {
    json: serializeChange(
      request.controller.mappings.updateMapping(id, mapping, getChangeOptions(mapping)),
    ),
  };
}

function deleteMapping({ controller }: AdminRequest, { id, mapping }: StubRecord): void {
  controller.mappings.deleteMapping(id, getChangeOptions(mapping));
}

/** WireMock looks for the ID of the posted mapping, and then for the same request pattern. */
function removePostedMapping(request: AdminRequest): AdminResponse {
  const { mappings } = request.controller;
  const mapping = withBodyErrors(() =>
    validateAndNormalizeMapping(applyMappingDefaults(requireJsonBody(request))),
  );
  const id = getDeclaredId(mapping) ?? '';
  const { request: requestPattern } = serializeMapping({ id, mapping });
  const record =
    mappings.findMapping(id) ??
    mappings
      .listMappings()
      .mappings.find((other) => isDeepStrictEqual(serializeMapping(other).request, requestPattern));
  if (record) deleteMapping(request, record);
  return {};
}

export const mappingRoutes: readonly AdminRoute[] = [
  { route: 'GET /', handle: listMappingsPage },
  { route: 'GET /mappings', handle: listMappingsPage },
  { route: 'POST /mappings', handle: createMapping },
  { route: 'DELETE /mappings', handle: (request) => deleteMappings(request) },
  {
    route: 'GET /mappings/{id}',
    handle: (request) => ({ json: serializeMapping(getMappingFromPath(request)) }),
  },
  { route: 'PUT /mappings/{id}', handle: updateMapping },
  {
    route: 'DELETE /mappings/{id}',
    handle(request) {
      deleteMapping(request, getMappingFromPath(request));
      return EMPTY_JSON_RESPONSE;
    },
  },
  { route: 'POST /mappings/remove', handle: removePostedMapping },
  {
    route: 'POST /mappings/save',
    handle({ controller }) {
      controller.mappings.saveMappings();
      return {};
    },
  },
  {
    route: 'GET /mappings/unmatched',
    handle: (request) => listMappings(request, createUnusedFilter(request)),
  },
  {
    route: 'DELETE /mappings/unmatched',
    handle: (request) => deleteMappings(request, createUnusedFilter(request)),
  },
  {
    route: 'POST /mappings/find-by-metadata',
    handle: (request) => listMappings(request, { metadata: parseMetadataPattern(request) }),
  },
  {
    route: 'POST /mappings/remove-by-metadata',
    handle: (request) => deleteMappings(request, { metadata: parseMetadataPattern(request) }),
  },
];
