import { computeSha256 } from '../../support/bytes.js';
import { splitUrl } from '../../support/urls.js';
import { hasSameResponse } from './capture.js';
import type { Capture } from './capture.js';
import type { SecretOccurrence } from './redactor.js';
import { ACCOUNT_PLACEHOLDER_PREFIX, isResponseLocation } from './rewrite-capture.js';

export interface RedactedCapture {
  capture: Capture;
  occurrences: readonly SecretOccurrence[];
}

/** One value of a redacted request field, with the capture in which it was sent. */
interface SentValue extends SecretOccurrence {
  capture: Capture;
}

/** The route that issued a secret, and which of that route's distinct requests received it. */
interface Issuer {
  route: string;
  accountNumber: number;
}

/**
 * Finds the redacted values on which a response depends, and returns a replacement for each that
 * preserves the difference: the value itself if it is data, or else a numbered placeholder.
 */
export function findSignificantSecrets(captures: readonly RedactedCapture[]): Map<string, string> {
  const issuerBySecret = findIssuers(captures);
  const replacements = new Map<string, string>();
  for (const group of groupSentValues(captures)) {
    const issuedValues = group.filter(({ value }) => issuerBySecret.has(value));
    const getIssuer = ({ value }: SentValue): Issuer => issuerBySecret.get(value) as Issuer;
    // Two logins are two accounts. A token from another route, such as a refresh, is not.
    for (const sentValues of Map.groupBy(issuedValues, (sent) => getIssuer(sent).route).values()) {
      if (!selectsResponse(sentValues, (sent) => getIssuer(sent).accountNumber)) continue;
      for (const sent of sentValues) {
        const { accountNumber } = getIssuer(sent);
        if (accountNumber > 1)
          replacements.set(sent.value, `${ACCOUNT_PLACEHOLDER_PREFIX}${accountNumber}`);
      }
    }
    // `?token=bitcoin` and `?token=ethereum` both succeed, unlike a right and a wrong credential.
    const words = group.filter(
      ({ mayBeData, capture }) => mayBeData && capture.response.status < 400,
    );
    if (selectsResponse(words, ({ value }) => value))
      for (const { value } of words) replacements.set(value, value);
  }
  return replacements;
}

function computeRequestKey({ request: { method, url, body } }: Capture): string {
  return `${method} ${url} ${computeSha256(body ?? '')}`;
}

/** Groups the values of each redacted field among the requests that are equal after redaction. */
function groupSentValues(captures: readonly RedactedCapture[]): Iterable<SentValue[]> {
  const groups = new Map<string, SentValue[]>();
  for (const { capture, occurrences } of captures) {
    let requestKey: string | undefined;
    for (const occurrence of occurrences) {
      if (isResponseLocation(occurrence.location)) continue;
      requestKey ??= computeRequestKey(capture);
      groups
        .getOrInsertComputed(`${occurrence.location} ${requestKey}`, () => [])
        .push({ ...occurrence, capture });
    }
  }
  return groups.values();
}

/** A secret is issued by the first response that contains it, unless a request contained it before. */
function findIssuers(captures: readonly RedactedCapture[]): Map<string, Issuer> {
  const issuerBySecret = new Map<string, Issuer>();
  const seenValues = new Set<string>();
  const accountsByRoute = new Map<string, Map<string, number>>();
  for (const { capture, occurrences } of captures) {
    let issuer: Issuer | undefined;
    const createIssuer = (): Issuer => {
      const route = `${capture.request.method} ${splitUrl(capture.request.url)[0]}`;
      const accounts = accountsByRoute.getOrInsertComputed(route, () => new Map());
      const accountNumber = accounts.getOrInsert(computeRequestKey(capture), accounts.size + 1);
      return { route, accountNumber };
    };
    for (const { location, value } of occurrences) {
      if (!seenValues.has(value) && isResponseLocation(location))
        issuerBySecret.set(value, (issuer ??= createIssuer()));
      seenValues.add(value);
    }
  }
  return issuerBySecret;
}

/** Whether the first responses differ between two of the keys that `getKey` returns. */
function selectsResponse(
  sentValues: readonly SentValue[],
  getKey: (sent: SentValue) => unknown,
): boolean {
  const captureByKey = new Map<unknown, Capture>();
  for (const sent of sentValues) captureByKey.getOrInsert(getKey(sent), sent.capture);
  const [first, ...others] = captureByKey.values();
  return others.some((capture) => !hasSameResponse(capture, first as Capture));
}
