import { isDecodedMessage } from '../../formats/grpc.js';
import { parseParameters } from '../../formats/url-encoding.js';
import { MASK, maskText } from '../../support/mask.js';
import { isRecord, toOneOrMany } from '../../support/objects.js';
import { findSecrets } from '../../support/secrets/find-secrets.js';
import { isSecretValue, parseField } from '../../support/secrets/secret-fields.js';
import { classifyName } from '../../support/secrets/secret-names.js';
import { replaceSpans } from '../../support/secrets/secret-span.js';
import { escapeControlCharacters } from '../../support/text.js';
import { getDisplayedOrigin } from '../journal/describe-request.js';
import { normalizeOrigin } from '../mapping/parse-route.js';
import { detectGraphqlOperation } from '../match/detect-graphql-operation.js';
import { getShortTextFields } from '../match/form-fields.js';
import { filterJsonSubset } from '../match/json-subset.js';
import type { MockRequest } from '../match/mock-request.js';

/** What a feature that knows the API changes in the suggestion for an unmatched request. */
export interface StubSuggestion {
  /** The source of the call that sets the response, as in `reply(200, {})`. */
  replyCall?: string | undefined;
  /** The masked reason why the request is invalid. If it is set, no stub is suggested. */
  requestViolation?: string | undefined;
}

const MAX_MATCH_SOURCE_LENGTH = 300;

/**
 * Returns JavaScript source for the JSON `value`. Strings are escaped, so request data cannot
 * inject code.
 */
export function toJavaScriptSource(value: unknown): string {
  if (typeof value === 'string') {
    const escaped = JSON.stringify(value)
      .slice(1, -1)
      .replace(/\\.|'/g, (token) => (token === '\\"' ? '"' : token === "'" ? "\\'" : token));
    return `'${escapeControlCharacters(escaped)}'`;
  }
  if (Array.isArray(value)) return `[${value.map(toJavaScriptSource).join(', ')}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const entries = Object.entries(value).map(
    ([key, fieldValue]) => `${toPropertyKeySource(key)}: ${toJavaScriptSource(fieldValue)}`,
  );
  return entries.length === 0 ? '{}' : `{ ${entries.join(', ')} }`;
}

function toPropertyKeySource(key: string): string {
  // Unless it is a computed key, `__proto__` sets the object's prototype.
  if (key === '__proto__') return "['__proto__']";
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : toJavaScriptSource(key);
}

/** Returns a copy of `value` without the fields whose name or value is a secret. */
export function omitSecrets(value: unknown): unknown {
  const isUnmasked = (leaf: unknown): boolean => typeof leaf !== 'string' || !leaf.includes(MASK);
  // The value is masked as one document, because a field can be secret by its parent or a sibling.
  const { root } = JSON.parse(maskText(JSON.stringify({ root: value }))) as { root: unknown };
  // Names are tested too, because JSON sent as a form, as by `curl -d`, is parsed as a single name.
  return filterJsonSubset(
    root,
    (name) => classifyName(name) !== 'credential' && isUnmasked(name),
    isUnmasked,
  );
}

/** Returns `parameters` without those that contain a secret. */
function omitSecretParameters(parameters: ReadonlyMap<string, readonly string[]>): unknown {
  const entries = [...parameters];
  const encoded = new URLSearchParams(
    entries.flatMap(([name, values]) => values.map((value) => [name, value])),
  );
  const maskedParameters = parseParameters(maskText(encoded.toString()));
  const isFreeOfSecrets = ([name, values]: (typeof entries)[number]): boolean =>
    maskedParameters.get(name)?.some((value) => value.includes(MASK)) === false &&
    !values.some((value) => isSecretValue(parseField(name, 'parameter'), value));
  return toOneOrMany(entries.filter(isFreeOfSecrets));
}

/**
 * Returns a route such as `GET /orders/7`, with its origin unless that is loopback. A path segment that contains a secret becomes
 * `{secret}`.
 */
export function suggestRoute(request: MockRequest): string {
  const { method, path } = request;
  const origin = normalizeOrigin(maskText(getDisplayedOrigin(request)));
  const maskedPath = replaceSpans(path, findSecrets(path), ({ start, end }) =>
    path.slice(start, end).replace(/[^/]+/g, MASK),
  );
  const segments = maskedPath
    .split('/')
    .map((segment) =>
      segment.includes(MASK)
        ? '{secret}'
        : segment.replace(
            /^:|[{}*]/g,
            (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
          ),
    );
  return `${method} ${origin === request.origin ? origin : ''}${segments.join('/')}`;
}

/**
 * Returns a match on `graphql`, or on `query`, `form` and `json`, without secrets or overlong
 * fields.
 */
export function suggestMatch(request: MockRequest): Record<string, unknown> {
  const { operationName, variables } = detectGraphqlOperation(request) ?? {};
  if (operationName !== undefined)
    return { graphql: selectDisplayableFields({ operationName, variables }) };
  const maxBytes = 10 * MAX_MATCH_SOURCE_LENGTH;
  return selectDisplayableFields({
    query: omitSecretParameters(request.query),
    form: omitSecretParameters(getShortTextFields(request, maxBytes)),
    ...(request.bodyByteCount <= maxBytes && { json: request.body?.json.value }),
  });
}

function selectDisplayableFields(fields: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields)
      .map(([name, value]) => [name, omitSecrets(value)] as const)
      .filter(
        ([, value]) =>
          value !== undefined &&
          toJavaScriptSource(value) !== '{}' &&
          toJavaScriptSource(value).length <= MAX_MATCH_SOURCE_LENGTH,
      ),
  );
}

/**
 * Returns a `mock.stub()` statement that matches `request`, for the user to paste into the test.
 */
export function suggestStub(request: MockRequest, replyCall: string = 'reply(200, {})'): string {
  const match = suggestMatch(request);
  const matchSource = Object.keys(match).length > 0 ? `, ${toJavaScriptSource(match)}` : '';
  if (isDecodedMessage(request.rawHeaders))
    return `mock.stubGrpc(${toJavaScriptSource(suggestRoute(request).replace(/^\w+ \/?/, ''))}${matchSource}).reply({});`;
  return `mock.stub(${toJavaScriptSource(suggestRoute(request))}${matchSource}).${replyCall};`;
}
