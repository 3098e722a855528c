import * as v from 'valibot';
import { optionalBooleanSchema } from '../../core/mapping/pattern-schema.js';
import { createStrictObjectSchema } from '../../support/validation.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';
import { applyMappingDefaults, BODY_LABEL, parseBody } from './input.js';

const importSchema = v.looseObject(
  {
    mappings: v.array(v.unknown()),
    importOptions: v.nullish(
      createStrictObjectSchema({
        duplicatePolicy: v.nullish(v.picklist(['OVERWRITE', 'IGNORE'])),
        deleteAllNotInImport: optionalBooleanSchema,
      }),
    ),
  },
  'is required: send {"mappings": [...]}.',
);

function importMappings(request: AdminRequest): AdminResponse {
  const { mappings, importOptions } = parseBody<v.InferInput<typeof importSchema>>(
    request,
    importSchema,
  );
  request.controller.mappings.importMappings(mappings.map(applyMappingDefaults), {
    label: `${BODY_LABEL}, mappings`,
    ignoreDuplicates: importOptions?.duplicatePolicy === 'IGNORE',
    deleteOthers: importOptions?.deleteAllNotInImport === true,
  });
  return {};
}

export const importRoutes: readonly AdminRoute[] = [
  { route: 'POST /mappings/import', handle: importMappings },
];
