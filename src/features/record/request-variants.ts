import { parseCookies } from '../../formats/url-encoding.js';
import type { RequestPattern, ValuePattern } from '../../formats/wiremock/types.js';
import { getHeaderValues, toHeaderPairs } from '../../support/headers.js';
import { isSecretName } from '../../support/secrets/secret-names.js';
import { hasSameResponse } from './capture.js';
import type { Capture } from './capture.js';
import { ACCOUNT_PLACEHOLDER_PREFIX, REDACTED } from './rewrite-capture.js';
import { createTextPattern } from './to-request-pattern.js';

/** The captures of one request that also satisfy `conditions`, in the order in which they were sent. */
export interface Variant {
  conditions: Pick<RequestPattern, 'headers' | 'cookies'>;
  captures: readonly Capture[];
  /** Set if `conditions` require a numbered placeholder, which a plain wildcard also matches. */
  hasAccountPlaceholder?: boolean;
}

/** A header or a cookie whose value or presence may select the response. */
interface Discriminator {
  group: 'headers' | 'cookies';
  name: string;
  isCredential: boolean;
  /** The redacted value in each capture. */
  values: (string | undefined)[];
}

/** Request headers that can select between different responses for one URL. */
const VARIANT_HEADERS = [
  'Authorization',
  'Accept',
  'Accept-Language',
  'Range',
  'SOAPAction',
  'X-Amz-Target',
];
const SESSION_COOKIE = /sess|auth|login|token|jwt|sid$/i;

/**
 * Groups the redacted captures of one request by the headers and cookies that explain why their
 * responses differ. The first variant is the default, which also responds to any other value.
 */
export function splitIntoVariants(captures: readonly Capture[]): Variant[] {
  const unsplit = [{ conditions: {}, captures }];
  if (hasOneResponse(captures)) return unsplit;
  const discriminators = listDiscriminators(captures);
  const splits = [...discriminators.map((item) => [item]), discriminators].map((selected) => ({
    selected,
    variants: groupCaptures(captures, selected),
  }));
  const split =
    splits.find(({ variants }) => variants.every((variant) => hasOneResponse(variant.captures))) ??
    // The responses also change over time, but a signed-in client never got an anonymous one's.
    splits.find(
      ({ selected, variants }) =>
        selected.every(({ isCredential }) => isCredential) && haveDisjointResponses(variants),
    );
  return split?.variants ?? unsplit;
}

function hasOneResponse(captures: readonly Capture[]): boolean {
  return captures.every((capture) => hasSameResponse(capture, captures[0] as Capture));
}

function haveDisjointResponses([first, ...others]: readonly Variant[]): boolean {
  const [firstCapture] = first?.captures ?? [];
  return others.every(({ captures }) =>
    captures.every((capture) => firstCapture && !hasSameResponse(capture, firstCapture)),
  );
}

/** Lists the headers and cookies that differ between `captures`, the likeliest first. */
function listDiscriminators(captures: readonly Capture[]): Discriminator[] {
  const headerLists = captures.map(({ request }) => request.headers);
  const cookieMaps = headerLists.map((headers) => parseCookies(getHeaderValues(headers, 'cookie')));
  const credentialHeaders = new Set(
    headerLists
      .flatMap((headers) => toHeaderPairs(headers))
      .filter(([, value]) => /^(\w+ )?REDACTED/.test(value))
      .map(([name]) => name.toLowerCase()),
  );
  credentialHeaders.delete('authorization');
  const headers = [...VARIANT_HEADERS, ...credentialHeaders].map((name): Discriminator => ({
    group: 'headers',
    name,
    isCredential: credentialHeaders.has(name) || name === 'Authorization',
    values: headerLists.map((list) => getHeaderValues(list, name.toLowerCase())[0]),
  }));
  const cookies = [...new Set(cookieMaps.flatMap((map) => [...map.keys()]))].map(
    (name): Discriminator => ({
      group: 'cookies',
      name,
      isCredential: isSecretName(name) || SESSION_COOKIE.test(name),
      values: cookieMaps.map((map) => map.get(name)?.[0]),
    }),
  );
  return [...headers, ...cookies]
    .filter(({ name, values }) => new Set(values).size > 1 && !name.includes(REDACTED))
    .sort((left, right) => +right.isCredential - +left.isCredential);
}

function groupCaptures(
  captures: readonly Capture[],
  discriminators: readonly Discriminator[],
): Variant[] {
  const indexGroups = Map.groupBy(captures.keys(), (index) =>
    JSON.stringify(discriminators.map(({ values }) => values[index])),
  );
  const countPresent = ([index = 0]: number[]): number =>
    discriminators.filter(({ values }) => values[index] !== undefined).length;
  const hasAccountPlaceholder = ([index = 0]: number[]): boolean =>
    discriminators.some(({ values }) => values[index]?.includes(ACCOUNT_PLACEHOLDER_PREFIX));
  // The request with the fewest of them is the default: its pattern then matches no other variant.
  return [...indexGroups.values()]
    .sort(
      (left, right) =>
        +hasAccountPlaceholder(left) - +hasAccountPlaceholder(right) ||
        countPresent(left) - countPresent(right),
    )
    .map((indexes) => ({
      conditions: createConditions(discriminators, indexes[0] as number),
      hasAccountPlaceholder: hasAccountPlaceholder(indexes),
      captures: indexes.map((index) => captures[index] as Capture),
    }));
}

function createConditions(
  discriminators: readonly Discriminator[],
  captureIndex: number,
): Variant['conditions'] {
  const conditions: Variant['conditions'] = {};
  for (const { group, name, values } of discriminators) {
    const value = values[captureIndex];
    const pattern: ValuePattern = value === undefined ? { absent: true } : createTextPattern(value);
    conditions[group] = { ...conditions[group], [name]: pattern };
  }
  return conditions;
}
