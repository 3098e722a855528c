import type { RecordingResult } from '../../features/record/operations.js';
import { MockwrightError } from '../../support/errors.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';
import { BODY_LABEL } from './input.js';
import { parseRecordingSpec, toRecordingOptions } from './recording-spec.js';
import { createErrorResponse, EMPTY_JSON_RESPONSE } from './responses.js';
import { serializeMapping } from './serializers.js';

/** WireMock's error code for `/recordings/stop` while no recording is active. */
const NOT_RECORDING_CODE = 30;

function createRecordingResponse({
  mappings,
  redacted,
  outputFormat,
}: RecordingResult): AdminResponse {
  if (outputFormat === 'IDS') return { json: { ids: mappings.map(({ id }) => id) } };
  const serializedMappings = mappings.map((mapping) =>
    serializeMapping({ id: mapping.id as string, mapping }),
  );
  return { json: { mappings: serializedMappings, ...(redacted.length > 0 && { redacted }) } };
}

function startRecording(request: AdminRequest): AdminResponse {
  const spec = parseRecordingSpec(request);
  if (spec.targetBaseUrl === undefined) {
    throw new MockwrightError(
      `${BODY_LABEL}: targetBaseUrl is required. It is the base URL of the real API.`,
    );
  }
  if (spec.filters?.ids?.length) {
    throw new MockwrightError(
      `${BODY_LABEL}: filters.ids names requests that were already made. Pass it to /recordings/snapshot.`,
    );
  }
  request.controller.record.startRecording(spec.targetBaseUrl, toRecordingOptions(spec));
  return EMPTY_JSON_RESPONSE;
}

function stopRecording({ controller }: AdminRequest): AdminResponse {
  const result = controller.record.stopRecording();
  return result
    ? createRecordingResponse(result)
    : createErrorResponse(400, 'Not currently recording.', { code: NOT_RECORDING_CODE });
}

function recordJournal(request: AdminRequest): AdminResponse {
  const spec = parseRecordingSpec(request);
  const result = request.controller.record.recordJournal(toRecordingOptions(spec), {
    ids: spec.filters?.ids ?? undefined,
    proxiedOnly: spec.filters?.allowNonProxied !== true,
    requireComplete: request.requireCompleteJournal,
  });
  return createRecordingResponse(result);
}

export const recordingRoutes: readonly AdminRoute[] = [
  { route: 'POST /recordings/start', handle: startRecording },
  { route: 'POST /recordings/stop', handle: stopRecording },
  {
    route: 'GET /recordings/status',
    handle: ({ controller }) => ({ json: { status: controller.record.getRecordingStatus() } }),
  },
  { route: 'POST /recordings/snapshot', handle: recordJournal },
];
