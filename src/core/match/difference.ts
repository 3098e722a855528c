import { isUtf8 } from 'node:buffer';
import type { LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import { MASK, maskText, maskValue } from '../../support/mask.js';
import { findSecrets } from '../../support/secrets/find-secrets.js';
import { isSecretValue, parseField } from '../../support/secrets/secret-fields.js';
import type { Field } from '../../support/secrets/secret-fields.js';
import { computeDissimilarity, escapeControlCharacters, truncate } from '../../support/text.js';
import type { MockRequest } from './mock-request.js';
import type { Difference, ValueMatcher } from './request-matcher.js';

/**
 * The costs that rank near misses. `maxDetailTotal` is below `method` and `url`, so a mapping whose
 * route matches ranks first, however much its headers, query and body differ.
 */
export const DIFFERENCE_COST = {
  url: 2,
  unrelatedUrl: 5.6,
  method: 1.6,
  detail: 0.3,
  maxDetailTotal: 1.5,
} as const;

export const ABSENT_LABEL = '(absent)';
/**
 * The length at which a value in a `Difference` is truncated. It exceeds the displayed length, so
 * that `maskDifference` can detect secrets before it truncates further.
 */
export const MAX_RETAINED_CHARACTERS = 4000;
const MAX_DISPLAYED_CHARACTERS = 300;
const MAX_COMPARED_CANDIDATES = 20;

const PAIR_VALUE_LABEL = /(?:values?|\.code|\d\])$/i;
const DIFFERING_SECRET_SUFFIX = ' (a masked value differs)';
/** Captures the part of the message and the name in a label such as `request query page`. */
const FIELD_LABEL = /^(?:request |response )?(header|cookie|query|form|path|multipart) (.+)/s;

export function createDifference(field: string, expected: string, received: string): Difference {
  return {
    field,
    expected,
    received,
    cost: DIFFERENCE_COST.detail * (1 + computeDissimilarity(expected, received)),
  };
}

export function isBinary(content: LazyParsedValue): boolean {
  return content.text.includes('\0') || (content.text.includes('\uFFFD') && !isUtf8(content.bytes));
}

export function formatContent(content: LazyParsedValue | undefined): string {
  return content ? content.getView(describeContent) : ABSENT_LABEL;
}

function describeContent(content: LazyParsedValue): string {
  if (isBinary(content)) return `(${formatBytes(content.bytes.length)} of binary data)`;
  return JSON.stringify(truncate(content.text, MAX_RETAINED_CHARACTERS));
}

export function formatJson(value: unknown): string {
  return value === undefined
    ? ABSENT_LABEL
    : truncate(JSON.stringify(value), MAX_RETAINED_CHARACTERS);
}

/** Returns at least one difference between `value` and `matcher`, which must have rejected it. */
export function explainValueMismatch(
  matcher: ValueMatcher,
  value: LazyParsedValue | undefined,
  field: string,
): Difference[] {
  const nestedDifferences = value && matcher.explainMismatch?.(value, field);
  return nestedDifferences?.length
    ? nestedDifferences
    : [createDifference(field, matcher.expected, formatContent(value))];
}

/**
 * Returns the lowest-cost differences among the first `MAX_COMPARED_CANDIDATES` of `candidates`,
 * which must not be empty.
 */
export function explainNearestCandidate<Candidate>(
  candidates: readonly Candidate[],
  explainCandidate: (candidate: Candidate, index: number) => Difference[],
): Difference[] {
  const sumCosts = (differences: Difference[]): number =>
    differences.reduce((sum, { cost }) => sum + cost, 0);
  return candidates
    .slice(0, MAX_COMPARED_CANDIDATES)
    .map(explainCandidate)
    .reduce((nearest, differences) =>
      sumCosts(differences) < sumCosts(nearest) ? differences : nearest,
    );
}

/** Sets `isSecret` for the value in a pair such as `{ "name": "password", "value": … }`. */
export function markSecretPair(difference: Difference, request: MockRequest): Difference {
  if (!PAIR_VALUE_LABEL.test(difference.field)) return difference;
  const isSecret = request.body?.getView(listFormattedSecrets).has(difference.received);
  return isSecret ? { ...difference, isSecret } : difference;
}

function listFormattedSecrets({ text }: LazyParsedValue): Set<string> {
  const spans = findSecrets(text.slice(0, LIMITS.savedBodyBytes));
  return new Set(
    spans.map(({ value, jsonNumber }) => (jsonNumber ? value : JSON.stringify(value))),
  );
}

/**
 * Returns a difference that is safe to output: masked, truncated, with control characters escaped.
 */
export function maskDifference({
  field,
  expected,
  received,
  isSecret: isSecretBySibling,
}: Difference): Omit<Difference, 'cost'> {
  const parsedField = parseFieldLabel(field);
  const isSecret =
    isSecretBySibling ||
    [expected, received].some(
      (value) => value !== ABSENT_LABEL && isSecretValue(parsedField, value.replace(/^"|"$/g, '')),
    );
  const mask = isSecret ? maskFormattedValue : maskText;
  const [maskedExpected, maskedReceived] = [mask(expected), mask(received)];
  // A digest would tell the values apart too, but would let a reader test guesses of a password.
  const hasDifferingSecret =
    !received.includes(MASK) &&
    (maskedExpected === maskedReceived
      ? expected !== received
      : !isSecret && hasDifferentSecrets(expected, received));
  const formatValue = (value: string): string =>
    escapeControlCharacters(truncate(value, MAX_DISPLAYED_CHARACTERS));
  return {
    field: escapeControlCharacters(field),
    expected: formatValue(maskedExpected),
    received: formatValue(maskedReceived) + (hasDifferingSecret ? DIFFERING_SECRET_SUFFIX : ''),
  };
}

function parseFieldLabel(label: string): Field {
  const [, part, name] = FIELD_LABEL.exec(label) ?? [];
  if (name === undefined) return parseField(label, 'property');
  return part === 'header' || part === 'cookie'
    ? { kind: part, name }
    : parseField(name, 'parameter');
}

/** Whether both texts are literal values with secrets in the same fields, and one of those differs. */
function hasDifferentSecrets(expected: string, received: string): boolean {
  if (!/^["/{[]/.test(expected)) return false;
  const receivedSecrets = findSecrets(received);
  return findSecrets(expected).some(({ name, value }, index) => {
    const counterpart = receivedSecrets[index];
    return counterpart !== undefined && counterpart.name === name && counterpart.value !== value;
  });
}

/** Appends the length of a masked string, which reveals a stray newline or an empty value. */
function maskFormattedValue(formattedValue: string): string {
  if (formattedValue === ABSENT_LABEL) return formattedValue;
  if (!formattedValue.startsWith('"')) return MASK;
  return `"${maskValue(formattedValue.slice(1))}" (${formattedValue.length - 2} characters)`;
}
