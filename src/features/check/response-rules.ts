import { getBodyFileName, listBodyFields } from '../../core/mapping/response-body.js';
import { getInlineBody } from '../../core/respond/static-responder.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { Stub } from '../../core/stubs/stub.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { isMockwrightError } from '../../support/errors.js';
import { formatCount } from '../../support/text.js';
import type { FieldDiagnostic } from './finding.js';
import { isTemplate } from './templates.js';

export function* checkResponseDefinition(
  stub: Stub,
  scenario: ScenarioView,
): Generator<FieldDiagnostic> {
  const { response } = stub.mapping;
  const [activeField, ...ignoredFields] = listBodyFields(response);
  for (const name of ignoredFields) {
    const message = `is ignored, because "${activeField}" is set too. Keep one of them.`;
    yield { rule: 'ignored-field', field: ['response', name], message };
  }
  const bodyFileName = getBodyFileName(response);
  if (bodyFileName !== undefined && isTemplate(stub, bodyFileName)) return;
  try {
    yield* checkContentLength(
      stub,
      bodyFileName === undefined ? getInlineBody(response) : scenario.readBodyFile(bodyFileName),
    );
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    const message = `cannot be read. ${error.message}`;
    yield { rule: 'missing-body-file', field: ['response', 'bodyFileName'], message };
  }
}

function* checkContentLength(stub: Stub, body: Buffer): Generator<FieldDiagnostic> {
  const { request, response } = stub.mapping;
  const [name, declaredLength] =
    Object.entries(response.headers ?? {}).find(([key]) => /^content-length$/i.test(key)) ?? [];
  const { fault, proxyBaseUrl, stream, status = 200 } = response;
  const hasDynamicBody = (fault ?? proxyBaseUrl ?? stream) !== undefined;
  const isChunked = Object.keys(response.headers ?? {}).some((key) =>
    /^transfer-encoding$/i.test(key),
  );
  const isBodiless = request.method === 'HEAD' || status === 204 || status === 304;
  if (name === undefined || Number(declaredLength) === body.length) return;
  if (hasDynamicBody || isBodiless || isChunked) return;
  if (isTemplate(stub, body.toString()) || isTemplate(stub, String(declaredLength))) return;
  yield {
    rule: 'content-length',
    field: ['response', 'headers', name],
    message: `is ${String(declaredLength)}, but the body has ${formatCount(body.length, 'byte')}, which breaks the response. Remove the header.`,
  };
}

export function* checkStateFields(mapping: StubMapping): Generator<FieldDiagnostic> {
  if (mapping.scenarioName !== undefined) return;
  for (const name of ['requiredScenarioState', 'newScenarioState'] as const) {
    if (mapping[name] === undefined) continue;
    const message = 'is ignored, because no "scenarioName" specifies its state machine. Add one.';
    yield { rule: 'ignored-field', field: [name], message };
  }
}
