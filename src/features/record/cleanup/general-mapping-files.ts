import type { Stub } from '../../../core/stubs/stub.js';
import { stringifyExact } from '../../../formats/json/exact-json.js';
import type { ResponseDefinition, StubMapping } from '../../../formats/wiremock/types.js';
import { toFileStem } from '../../../storage/mapping-writer.js';
import { computeSha256 } from '../../../support/bytes.js';
import { createStableId } from '../../../support/ids.js';
import { parseJsonDocument } from '../json-leaves.js';
import { MAX_INLINE_TEXT_BYTES } from '../to-response-definition.js';
import type { Generalization, ResponseTemplate } from './propose-generalizations.js';
import { formatPathLabel, splitSegment } from './request-values.js';

export interface GeneralMappingFile {
  generalization: Generalization;
  /** The mapping name, such as `GET /customers/{id}`. */
  title: string;
  name: string;
  mappings: StubMapping[];
  bodies: Map<string, Buffer>;
}

function formatTitle({
  representative: [{ request: sample }],
  variableValues,
  request,
}: Generalization): string {
  const kindByLabel = new Map(
    variableValues.map(({ label, format }) => [label, format?.kind.toLowerCase()]),
  );
  const path = sample.path.split('/').map((segment, segmentIndex) => {
    const kind = kindByLabel.get(formatPathLabel(segmentIndex));
    return kind ? `{${kind}}${splitSegment(segment)[1]}` : segment;
  });
  const query = Object.entries(request.queryParameters ?? {}).map(
    ([name, { equalTo }]) => `${name}=${equalTo ?? '*'}`,
  );
  return `${sample.method} ${path.join('/')}${query.length > 0 ? `?${query.join('&')}` : ''}`.slice(
    0,
    160,
  );
}

function formatRoute(generalization: Generalization): string {
  return formatTitle(generalization).replace(/\?.*/s, '');
}

/**
 * Returns a lower score for a more specific pattern: first by more query parameters, then by fewer
 * variable values.
 */
function getGeneralityScore({ request, variableValues }: Generalization): number {
  return variableValues.length - 1000 * Object.keys(request.queryParameters ?? {}).length;
}

/**
 * Assigns every mapping a `priority` number above `maxPriority`, so that recorded mappings take
 * precedence. On one route, the more specific pattern gets the lower number.
 */
export function toGeneralMappingFiles(
  generalizations: readonly Generalization[],
  maxPriority: number,
): GeneralMappingFile[] {
  const generalizationsByRoute = Map.groupBy(generalizations, formatRoute);
  return [...generalizationsByRoute.values()].flatMap((routeGeneralizations) => {
    const scores = [...new Set(routeGeneralizations.map(getGeneralityScore))].sort(
      (left, right) => left - right,
    );
    return routeGeneralizations.map((generalization) =>
      toGeneralMappingFile(
        generalization,
        maxPriority + 1 + scores.indexOf(getGeneralityScore(generalization)),
      ),
    );
  });
}

function toGeneralMappingFile(
  generalization: Generalization,
  priority: number,
): GeneralMappingFile {
  const { request, representative, templates } = generalization;
  const title = formatTitle(generalization);
  const key = computeSha256(stringifyExact(request));
  const fileStem = `${toFileStem(title)}-${key.slice(0, 12)}`;
  const bodies = new Map<string, Buffer>();
  const mappings = representative.map(({ stub }, index) => {
    const {
      id: _id,
      uuid: _uuid,
      name: _name,
      priority: _priority,
      insertionIndex: _index,
      request: _request,
      response,
      ...rest
    } = stub.mapping;
    const template = templates[index];
    const storeBody = (body: string): string => {
      const name = `${fileStem}-${index + 1}${/\.\w+$/.exec(response.bodyFileName ?? '')?.[0] ?? '.txt'}`;
      bodies.set(name, Buffer.from(body));
      return name;
    };
    return {
      id: createStableId(`${key} ${index}`),
      name: title,
      priority,
      ...(representative.length === 1 ? omitStateFields(rest) : rest),
      request,
      response: template ? createTemplatedResponse(stub, template, storeBody) : response,
    };
  });
  return { generalization, title, name: `${fileStem}.json`, mappings, bodies };
}

export function omitStateFields<Mapping extends Partial<StubMapping>>(mapping: Mapping): Mapping {
  const {
    scenarioName: _name,
    requiredScenarioState: _from,
    newScenarioState: _to,
    ...rest
  } = mapping;
  return rest as Mapping;
}

function createTemplatedResponse(
  { mapping }: Stub,
  { body, headers }: ResponseTemplate,
  storeBody: (body: string) => string,
): ResponseDefinition {
  const {
    body: _body,
    jsonBody: _json,
    base64Body: _base64,
    bodyFileName: _file,
    headers: _headers,
    ...rest
  } = mapping.response;
  // A template with a tag outside a string literal is not valid JSON, so it is stored in `body`.
  const jsonBody = parseJsonDocument(body);
  const inlineFields = jsonBody && JSON.stringify(jsonBody) === body ? { jsonBody } : { body };
  return {
    ...rest,
    ...(Object.keys(headers).length > 0 && { headers }),
    ...(body.length > MAX_INLINE_TEXT_BYTES
      ? { bodyFileName: storeBody(body) }
      : body !== '' && inlineFields),
    transformers: ['response-template'],
  };
}
