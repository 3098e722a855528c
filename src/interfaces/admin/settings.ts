import * as v from 'valibot';
import type { GlobalSettings } from '../../control/operations/global-settings.js';
import {
  millisecondsSchema,
  optionalBooleanSchema,
  recordSchema,
} from '../../core/mapping/pattern-schema.js';
import { delayDistributionSchema } from '../../core/mapping/schema.js';
import { createStrictObjectSchema } from '../../support/validation.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';
import { parseBody } from './input.js';
import { EMPTY_JSON_RESPONSE } from './responses.js';

const settingsSchema = createStrictObjectSchema({
  fixedDelay: v.nullish(v.pipe(millisecondsSchema, v.integer())),
  delayDistribution: v.nullish(delayDistributionSchema),
  extended: v.nullish(recordSchema),
  proxyPassThrough: optionalBooleanSchema,
});

function getSettings({ controller }: AdminRequest): AdminResponse {
  return { json: { settings: controller.globalSettings.getGlobalSettings() } };
}

function replaceSettings(request: AdminRequest): AdminResponse {
  const settings = parseBody<GlobalSettings>(request, settingsSchema);
  request.controller.globalSettings.setGlobalSettings({ proxyPassThrough: false, ...settings });
  return {};
}

function extendSettings(request: AdminRequest): AdminResponse {
  const { globalSettings } = request.controller;
  const settings = globalSettings.getGlobalSettings();
  const { extended } = parseBody<GlobalSettings>(request, settingsSchema);
  globalSettings.setGlobalSettings({
    ...settings,
    extended: { ...settings.extended, ...extended },
  });
  return EMPTY_JSON_RESPONSE;
}

export const settingRoutes: readonly AdminRoute[] = [
  { route: 'GET /settings', handle: getSettings },
  { route: 'POST /settings', handle: replaceSettings },
  { route: 'PUT /settings', handle: replaceSettings },
  { route: 'PATCH /settings/extended', handle: extendSettings },
];
