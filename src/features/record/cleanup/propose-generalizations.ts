import { stringifyExact } from '../../../formats/json/exact-json.js';
import type { HeaderValues, RequestPattern } from '../../../formats/wiremock/types.js';
import { computeSha256, isText } from '../../../support/bytes.js';
import { mapValues, toArray } from '../../../support/objects.js';
import { EchoFinder } from './echo-finder.js';
import type { EchoLocation } from './echo-finder.js';
import { generalizeRequestPattern } from './generalize-request-pattern.js';
import type { RecordedSequence } from './recorded-sequence.js';
import { extractRequestValues } from './request-values.js';
import type { RequestValue } from './request-values.js';
import { toTemplate } from './template.js';

/** A response body and headers in which each echo is replaced by a template expression. */
export interface ResponseTemplate {
  body: string;
  headers: HeaderValues;
}

/** One proposed mapping, or one state machine, that replaces several recorded requests. */
export interface Generalization {
  request: RequestPattern;
  /** The sequence whose responses it serves. */
  representative: RecordedSequence;
  /** One per sample of `representative`; `undefined` if that response has no echo. */
  templates: (ResponseTemplate | undefined)[];
  /** The sequences that it should reproduce exactly, including `representative`. */
  coveredSequences: RecordedSequence[];
  /** The sequences that match `request` but have a different response. */
  exceptionSequences: RecordedSequence[];
  variableValues: RequestValue[];
  /** Such as `$.id from path segment 2`. */
  echoDescriptions: string[];
}

interface EchoAnalysis {
  sequence: RecordedSequence;
  requestValues: RequestValue[];
  /**
   * The method and the path without its segments that contain a digit, to group similar requests.
   */
  routeKey: string;
  /** The echo locations in the response of each sample of `sequence`. */
  responseEchoes: { body: EchoLocation[]; headers: Map<string, EchoLocation[]> }[];
}

const LINK_HEADERS = /^(location|content-location|link|content-disposition)$/i;
/** Headers that are valid for one specific body, and so not for a template. */
const BODY_DEPENDENT_HEADERS = /^(etag|content-length|content-md5)$/i;

/** Returns unverified generalizations of `sequences`. `ReplayVerifier` verifies them. */
export function proposeGeneralizations(sequences: readonly RecordedSequence[]): Generalization[] {
  const analyses = sequences
    .map(analyzeEchoes)
    .filter(({ requestValues }) => requestValues.length > 0);
  dropCoincidentalEchoes(analyses);
  const analysesByPattern = new Map<string, EchoAnalysis[]>();
  for (const analysis of analyses) {
    const variableValues = getVariableValues(analysis);
    if (variableValues.length > 0)
      analysesByPattern
        .getOrInsertComputed(getGeneralPatternKey(analysis.sequence, variableValues), () => [])
        .push(analysis);
  }
  return [...analysesByPattern.values()].flatMap((group) => selectGeneralization(group) ?? []);
}

function analyzeEchoes(sequence: RecordedSequence): EchoAnalysis {
  const requestValues = extractRequestValues(sequence[0].request, sequence[0].stub.mapping.request);
  const finder = new EchoFinder(requestValues);
  const responseEchoes = sequence.map(({ stub, body }) => {
    const headers = Object.entries(stub.mapping.response.headers ?? {});
    if (requestValues.length === 0 || !isText(body)) return { body: [], headers: new Map() };
    const isPlainText = headers.some(
      ([name, value]) => /^content-type$/i.test(name) && /^text\/plain/i.test(String(value)),
    );
    const linkHeaders = headers.filter(
      ([name, value]) => LINK_HEADERS.test(name) && typeof value === 'string',
    );
    return {
      body: finder.findInBody(body.toString(), isPlainText),
      headers: new Map(
        linkHeaders.map(([name, value]) => [
          name,
          finder.findInText(value as string, `header ${name}`, false),
        ]),
      ),
    };
  });
  const { method, path } = sequence[0].request;
  const route = path.replace(/[^/]*\d[^/]*/g, '');
  return { sequence, requestValues, responseEchoes, routeKey: `${method} ${route}` };
}

function listEchoLocations({ responseEchoes }: EchoAnalysis): EchoLocation[] {
  return responseEchoes.flatMap(({ body, headers }) => [...body, ...[...headers.values()].flat()]);
}

/**
 * Removes each echo whose `isCertain` is false, unless its field echoes at least two, and more than
 * half, of the distinct values seen for the same `routeKey`.
 */
function dropCoincidentalEchoes(analyses: readonly EchoAnalysis[]): void {
  const valuesByEchoKey = new Map<string, Set<string>>();
  const valuesByLabel = new Map<string, Set<string>>();
  const addValue = (sets: Map<string, Set<string>>, key: string, value: string): unknown =>
    sets.getOrInsertComputed(key, () => new Set()).add(value);
  for (const analysis of analyses.filter(({ sequence }) => isSuccess(sequence))) {
    for (const { label, text } of analysis.requestValues)
      addValue(valuesByLabel, `${analysis.routeKey} ${label}`, text);
    for (const { key, requestValue } of listEchoLocations(analysis).flatMap(({ echoes }) => echoes))
      addValue(valuesByEchoKey, `${analysis.routeKey} ${key}`, requestValue.text);
  }
  for (const analysis of analyses) {
    for (const location of listEchoLocations(analysis)) {
      location.echoes = location.echoes.filter(({ isCertain, key, requestValue }) => {
        const echoedValueCount = valuesByEchoKey.get(`${analysis.routeKey} ${key}`)?.size ?? 0;
        const totalValueCount =
          valuesByLabel.get(`${analysis.routeKey} ${requestValue.label}`)?.size ?? 0;
        // All items of an array share one `key`, and some of many items match by coincidence.
        return (
          isCertain ||
          (echoedValueCount > 1 &&
            echoedValueCount > totalValueCount / 2 &&
            !location.field.includes('[*]'))
        );
      });
    }
  }
}

function getVariableValues(analysis: EchoAnalysis): RequestValue[] {
  const echoedValues = new Set(
    listEchoLocations(analysis).flatMap(({ echoes }) =>
      echoes.map(({ requestValue }) => requestValue),
    ),
  );
  return analysis.requestValues.filter(
    (requestValue) => requestValue.format !== undefined || echoedValues.has(requestValue),
  );
}

function createGeneralPattern(
  [{ stub, request }]: RecordedSequence,
  variableValues: readonly RequestValue[],
  numericLabels: readonly string[] = [],
): RequestPattern {
  const valuesByLabel = new Map(variableValues.map((value) => [value.label, value]));
  return generalizeRequestPattern(stub.mapping.request, request, {
    valuesByLabel,
    numericLabels: new Set(numericLabels),
  });
}

function getGeneralPatternKey(
  sequence: RecordedSequence,
  variableValues: readonly RequestValue[],
): string {
  return stringifyExact(createGeneralPattern(sequence, variableValues));
}

function isSuccess(sequence: RecordedSequence): boolean {
  return sequence.some(({ stub }) => (stub.mapping.response.status ?? 200) < 400);
}

function createResponseTemplates({
  sequence,
  responseEchoes,
}: EchoAnalysis): (ResponseTemplate | undefined)[] {
  const filterEchoed = (locations: readonly EchoLocation[] = []): EchoLocation[] =>
    locations.filter(({ echoes }) => echoes.length > 0);
  return responseEchoes.map((locations, index) => {
    if (filterEchoed([...locations.body, ...[...locations.headers.values()].flat()]).length === 0)
      return undefined;
    const { stub, body } = sequence[index] as RecordedSequence[number];
    const retainedHeaders = Object.entries(stub.mapping.response.headers ?? {}).filter(
      ([name]) => !BODY_DEPENDENT_HEADERS.test(name),
    );
    const headers = mapValues(Object.fromEntries(retainedHeaders), (values, name) =>
      typeof values === 'string'
        ? toTemplate(values, filterEchoed(locations.headers.get(name)))
        : values.map((value) => toTemplate(value, [])),
    );
    return { body: toTemplate(body.toString(), filterEchoed(locations.body)), headers };
  });
}

function getResponseSignature(
  sequence: RecordedSequence,
  templates: (ResponseTemplate | undefined)[],
): string {
  const parts = sequence.map(({ stub: { mapping }, body }, index) => {
    const headers = Object.entries(templates[index]?.headers ?? mapping.response.headers ?? {});
    const linkHeaders = headers
      .filter(([name]) => LINK_HEADERS.test(name))
      .flatMap(([, values]) => toArray(values));
    return [
      mapping.response.status ?? 200,
      computeSha256(templates[index]?.body ?? body),
      linkHeaders,
    ];
  });
  return JSON.stringify(parts);
}

/**
 * Generalizes the most frequent successful response in `group`. An error response is never
 * selected, because every unrecorded id would then fail.
 */
function selectGeneralization(group: readonly EchoAnalysis[]): Generalization | undefined {
  const analysesBySignature = Map.groupBy(
    group.filter(({ sequence }) => isSuccess(sequence)),
    (analysis) => getResponseSignature(analysis.sequence, createResponseTemplates(analysis)),
  );
  const getWeight = (equivalentAnalyses: readonly EchoAnalysis[]): number =>
    equivalentAnalyses[0]?.sequence.length === 1 ? equivalentAnalyses.length : 0.5;
  const [equivalentAnalyses] = [...analysesBySignature.values()].sort(
    (left, right) => getWeight(right) - getWeight(left),
  );
  const representative = equivalentAnalyses?.[0];
  if (!representative) return undefined;
  // Two sequences cannot share a state machine, because each would advance the other's state.
  const coveredSequences = new Set(
    (representative.sequence.length === 1 ? equivalentAnalyses : [representative]).map(
      ({ sequence }) => sequence,
    ),
  );
  const echoes = listEchoLocations(representative).flatMap(
    ({ type, field, echoes: locationEchoes }) =>
      locationEchoes.map(({ requestValue }) => ({ type, field, label: requestValue.label })),
  );
  const numericLabels = echoes.filter(({ type }) => type === 'number').map(({ label }) => label);
  const variableValues = getVariableValues(representative);
  return {
    request: createGeneralPattern(representative.sequence, variableValues, numericLabels),
    representative: representative.sequence,
    templates: createResponseTemplates(representative),
    coveredSequences: [...coveredSequences],
    exceptionSequences: group
      .map(({ sequence }) => sequence)
      .filter((sequence) => !coveredSequences.has(sequence)),
    variableValues: [...new Map(variableValues.map((value) => [value.label, value])).values()],
    echoDescriptions: [...new Set(echoes.map(({ field, label }) => `${field} from ${label}`))],
  };
}
