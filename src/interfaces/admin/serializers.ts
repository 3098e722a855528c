import { parseRequestData } from '../../control/records.js';
import type { ExchangeRecord, ResultRecord, StubRecord } from '../../control/records.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { toHeaderPairs } from '../../support/headers.js';
import type { RawHeaders } from '../../support/headers.js';
import { appendToGroup, toOneOrMany } from '../../support/objects.js';

type MultiValueMap = ReadonlyMap<string, readonly string[]>;

const UNMATCHED_RESPONSE = { status: 404, fromConfiguredStub: false };
/** Clients expect these fields, but measuring them would slow every request. */
const ZERO_TIMING = {
  addedDelay: 0,
  processTime: 0,
  responseSendTime: 0,
  serveTime: 0,
  totalTime: 0,
};

/** Returns `mapping` with WireMock's defaults for `id`, `uuid`, `request.method` and `response.status`. */
export function serializeMapping({ id, mapping }: Pick<StubRecord, 'id' | 'mapping'>): StubMapping {
  const { $schema: _schema, ...declaredFields } = mapping as StubMapping & { $schema?: string };
  const { id: _id, insertionIndex: _index, request, response, ...rest } = declaredFields;
  return {
    id,
    request: { ...request, method: request.method ?? 'ANY' },
    response: { status: 200, ...response },
    ...rest,
    uuid: id,
  };
}

function serializeParameters(valuesByName: MultiValueMap): object {
  return Object.fromEntries([...valuesByName].map(([key, values]) => [key, { key, values }]));
}

/** Jetty normalizes the case of these header names, and clients look them up case-sensitively. */
const STANDARD_HEADER_PATTERN =
  /^(accept(-(charset|encoding|language))?|authorization|cache-control|connection|content-(encoding|language|length|location|range|type)|cookie|date|expect|forwarded|from|host|if-(match|modified-since|none-match|range|unmodified-since)|keep-alive|origin|pragma|range|referer|transfer-encoding|upgrade|user-agent|via|x-forwarded-(for|host|port|proto|server))$/;

function toJettyHeaderName(name: string): string {
  const lowerCaseName = name.toLowerCase();
  return STANDARD_HEADER_PATTERN.test(lowerCaseName)
    ? lowerCaseName.replace(/\b\w/g, (letter) => letter.toUpperCase())
    : name;
}

function serializeHeaders(
  headers: RawHeaders,
  formatName: (name: string) => string = String,
): object {
  const displayNames = new Map<string, string>();
  const valuesByName = new Map<string, string[]>();
  for (const [name, value] of toHeaderPairs(headers)) {
    const displayName = displayNames.get(name.toLowerCase()) ?? formatName(name);
    displayNames.set(name.toLowerCase(), displayName);
    appendToGroup(valuesByName, displayName, value);
  }
  return toOneOrMany(valuesByName);
}

export function serializeRequest({
  request: data,
  receivedAt,
}: Pick<ExchangeRecord, 'request' | 'receivedAt'>): object {
  const request = parseRequestData(data);
  const { url, method, clientIp, scheme, body } = request;
  return {
    url,
    absoluteUrl: `${scheme}://${request.host}${url}`,
    method,
    clientIp,
    headers: serializeHeaders(request.rawHeaders, toJettyHeaderName),
    cookies: toOneOrMany(request.cookies),
    browserProxyRequest: false,
    loggedDate: receivedAt,
    bodyAsBase64: body?.bytes.toString('base64') ?? '',
    body: body?.text ?? '',
    protocol: 'HTTP/1.1',
    scheme,
    host: request.hostname,
    port: request.port,
    loggedDateString: new Date(receivedAt).toISOString(),
    queryParams: serializeParameters(request.query),
    formParams: serializeParameters(request.form),
  };
}

function serializeResult(result: ResultRecord): object {
  if (result.fault) return { status: 200, fault: result.fault, bodyAsBase64: '', body: '' };
  const { status, headers, body } = result;
  return {
    status,
    headers: serializeHeaders(headers),
    bodyAsBase64: body.toString('base64'),
    body: body.toString(),
  };
}

/** Returns a WireMock serve event. `response` is `undefined` while the response is delayed. */
export function serializeExchange(exchange: ExchangeRecord): object {
  const { id, stub, result, isUnmatched } = exchange;
  const stubMapping = serializeMapping(
    stub ?? {
      id: '00000000-0000-0000-0000-000000000000',
      mapping: { request: {}, response: UNMATCHED_RESPONSE },
    },
  );
  return {
    id,
    request: serializeRequest(exchange),
    responseDefinition: stubMapping.response,
    response: result && serializeResult(result),
    wasMatched: !isUnmatched,
    timing: ZERO_TIMING,
    subEvents: [],
    stubMapping,
  };
}
