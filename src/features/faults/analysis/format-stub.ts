import type { ResponseDefinition } from '../../../formats/wiremock/types.js';
import { parseJsonOrUndefined } from '../../../support/json.js';
import { maskHeader, maskText } from '../../../support/mask.js';
import { mapValues, toArray } from '../../../support/objects.js';
import { formatLiteral } from '../../authoring/draft/format-source.js';
import type { Symptom } from './symptom-detector.js';

/** Returns `undefined` if there is no header besides one that `reply` adds for a JSON body. */
function formatHeaders({ headers = {} }: ResponseDefinition, isJson: boolean): object | undefined {
  const entries = Object.entries(headers).filter(
    ([name, value]) => !(isJson && /^content-type$/i.test(name) && value === 'application/json'),
  );
  if (entries.length === 0) return undefined;
  return mapValues(Object.fromEntries(entries), (value, name) => {
    const values = toArray(value).map((text) => maskHeader(name, text, Infinity));
    return values.length === 1 ? values[0] : values;
  });
}

function formatResponse(response: ResponseDefinition): string {
  const { fault, stream, status, body, jsonBody } = response;
  if (fault) return formatCall('fault', [fault]);
  if (stream) {
    const [chunk] = stream.chunks ?? [];
    const headers = formatHeaders(response, false);
    return formatCall('stream', [
      [typeof chunk === 'string' ? maskText(chunk) : chunk],
      { status, ...(headers && { headers }), end: stream.end },
    ]);
  }
  const text = maskText(body ?? JSON.stringify(jsonBody));
  const json = parseJsonOrUndefined(text);
  const isJson = typeof json === 'object' && json !== null;
  return formatCall('reply', [status, isJson ? json : text, formatHeaders(response, isJson)]);
}

function formatCall(method: string, args: readonly unknown[]): string {
  const literals = args.filter((arg) => arg !== undefined).map(formatLiteral);
  return `.${method}(${literals.join(', ')})`;
}

/** Returns a statement after which the test receives what it received in the run of `symptom`. */
export function formatStub({ kind, run, observation }: Symptom): string {
  const { variant, usage } = run;
  const { response, injectedCount, attemptCount } = observation;
  const isLimited = variant.type !== 'edit' && injectedCount < attemptCount;
  // One failure shows an unsafe retry, and the test's own stub then receives the second request.
  const needsOneFailure =
    kind === 'duplicate-write' || (kind === 'retry-storm' && !observation.hasExceededRetryLimit);
  const times = needsOneFailure ? 1 : isLimited ? injectedCount : undefined;
  return [
    `mock${formatCall('stub', [usage.route])}`,
    formatResponse(response),
    times === undefined ? '' : formatCall('times', [times]),
    'breaksContract' in variant && variant.breaksContract ? '.skipContract()' : '',
    ';',
  ].join('');
}
