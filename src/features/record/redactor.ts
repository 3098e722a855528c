import { parseParameters, percentDecode } from '../../formats/url-encoding.js';
import type { RecordingRules } from '../../storage/settings/record-option.js';
import { isOpaqueToken } from '../../support/secrets/entropy.js';
import { findSecrets } from '../../support/secrets/find-secrets.js';
import {
  isPossibleSelector,
  isSecretValue,
  parseField,
} from '../../support/secrets/secret-fields.js';
import type { Field, SecretOverrides } from '../../support/secrets/secret-fields.js';
import { isSecretName, normalizeName } from '../../support/secrets/secret-names.js';
import { replaceSpans } from '../../support/secrets/secret-span.js';
import { splitUrl } from '../../support/urls.js';
import type { Capture } from './capture.js';
import { KnownSecrets } from './known-secrets.js';
import {
  ACCOUNT_PLACEHOLDER_PREFIX,
  isResponseLocation,
  REDACTED,
  REDACTED_NUMBER,
  rewriteCapture,
  rewriteParameterValues,
  rewriteStrings,
} from './rewrite-capture.js';
import type { ExchangeSide, RedactionPass } from './rewrite-capture.js';

/**
 * These names also label non-secret data, so only values of 16 or more characters are searched for
 * elsewhere.
 */
const AMBIGUOUS_NAMES = /^(key|id|session|auth|cookie)$/i;

/** A value that was redacted because of its field, its format or a rule. */
export interface SecretOccurrence {
  /** Such as `request query token`. */
  location: string;
  value: string;
  /** Whether the value could also be an ordinary word that selects a resource. */
  mayBeData: boolean;
}

/** Redacts each path segment of `secret` separately, so that the URL pattern still matches. */
function redactSegments(secret: string): string {
  return secret.replace(/[^/]+/g, REDACTED);
}

/**
 * Redacts secrets in two passes. `redactDetectedSecrets` replaces those that `findSecrets` or the
 * `redact` rules find, and stores their values. `redactKnownSecrets` replaces every other occurrence
 * of those values.
 */
export class Redactor {
  /** Where secrets were redacted, such as `request header authorization`. */
  locations: Set<string> = new Set();
  /** The secrets in the capture that `redactDetectedSecrets` last received. */
  occurrences: SecretOccurrence[] = [];
  /** The replacements other than `REDACTED`, by secret. A value that is data maps to itself. */
  readonly replacements: Map<string, string> = new Map();
  readonly #knownSecrets: KnownSecrets;
  readonly #isSecretByName: ReadonlyMap<string, boolean>;
  readonly #overrides: SecretOverrides;
  readonly #patterns: readonly RegExp[];

  constructor(
    { redact = [], keep = [] }: RecordingRules,
    knownSecrets: KnownSecrets = new KnownSecrets(),
  ) {
    this.#knownSecrets = knownSecrets;
    this.#isSecretByName = new Map([
      ...keep.map((name) => [normalizeName(name), false] as const),
      ...redact.flatMap((rule) =>
        typeof rule === 'string' ? [[normalizeName(rule), true] as const] : [],
      ),
    ]);
    this.#overrides =
      this.#isSecretByName.size > 0 ? { isSecretName: (name) => this.#getOverride(name) } : {};
    this.#patterns = redact.flatMap((rule) =>
      typeof rule === 'string'
        ? []
        : new RegExp(rule.source, `${rule.flags.replace(/[gy]/g, '')}g`),
    );
  }

  redactDetectedSecrets(capture: Capture): Capture {
    this.occurrences = [];
    this.#collectBareToken(capture);
    return rewriteCapture(capture, this.#detectionPass);
  }

  /**
   * Stores the secrets of a capture that is not saved, such as a login at another host, without
   * adding to `locations`.
   */
  collectSecrets(capture: Capture): void {
    const { locations } = this;
    this.locations = new Set();
    this.redactDetectedSecrets(capture);
    this.locations = locations;
  }

  redactKnownSecrets(capture: Capture): Capture {
    return rewriteCapture(capture, this.#knownValuePass);
  }

  /** Applies both passes to unstructured `text`, such as a URL in a message. */
  redactText(text: string): string {
    return this.#redactKnownValues(this.#redactDetected(this.#redactByPattern(text, ''), ''), '');
  }

  readonly #detectionPass: RedactionPass = {
    rewriteBody: (text, location) =>
      this.#redactDetected(
        this.#patterns.length > 0
          ? rewriteStrings(text, location, (value) => this.#redactByPattern(value, location))
          : text,
        location,
      ),
    rewritePath: (path, location) =>
      this.#redactDetected(
        this.#redactByPattern(path, location, redactSegments),
        location,
        redactSegments,
      ),
    rewriteParameters: (text, location) => this.#redactParameters(text, location),
    rewriteHeader: (name, value, side) => this.#redactHeader(name.toLowerCase(), value, side),
  };

  readonly #knownValuePass: RedactionPass = {
    rewriteBody: (text, location) =>
      /[\\%]/.test(text) || this.#knownSecrets.replaceOccurrences(text, () => '') !== text
        ? rewriteStrings(text, location, (value) => this.#redactKnownValues(value, location))
        : text,
    rewritePath: (path, location) => this.#redactKnownValues(path, location, redactSegments),
    rewriteParameters: (text, location) =>
      rewriteParameterValues(text, location, (value) => this.#redactKnownValues(value, location)),
    rewriteHeader: (name, value, side) =>
      this.#getOverride(name) === false
        ? value
        : this.#redactKnownValues(value, `${side} header ${name.toLowerCase()}`),
  };

  #getOverride(name: string): boolean | undefined {
    return this.#isSecretByName.get(normalizeName(name));
  }

  /** Notes the secret `value` of `field`, and returns its replacement. */
  #getReplacement(value: string, location: string, field?: Field): string {
    const mayBeData = !!field && !this.#getOverride(field.name) && isPossibleSelector(field, value);
    const replacement = this.replacements.get(value) ?? REDACTED;
    if (replacement === value && mayBeData) return value;
    if (location) {
      const label = `${location} ${field?.name ?? '(by its shape)'}`.trim();
      this.locations.add(label);
      this.occurrences.push({ location: label, value, mayBeData });
    }
    return replacement === value ? REDACTED : replacement;
  }

  /** Returns the replacement of `secret`, and stores it for `redactKnownSecrets`. */
  #redactSecret(secret: string, location: string, field?: Field): string {
    if (secret === REDACTED || secret.startsWith(ACCOUNT_PLACEHOLDER_PREFIX)) return secret;
    if (!AMBIGUOUS_NAMES.test(field?.name ?? '') || secret.length >= 16)
      this.#knownSecrets.add(secret);
    return this.#getReplacement(secret, location, field);
  }

  #redactKnownValues(
    text: string,
    location: string,
    getReplacement?: (secret: string) => string,
  ): string {
    return this.#knownSecrets.replaceOccurrences(text, (secret) => {
      const replacement = this.replacements.get(secret);
      if (replacement !== undefined) return replacement;
      if (location) this.locations.add(`${location} (a secret seen elsewhere)`);
      return getReplacement?.(secret) ?? REDACTED;
    });
  }

  #redactByPattern(
    text: string,
    location: string,
    getReplacement?: (secret: string) => string,
  ): string {
    const redactMatch = (secret: string): string => {
      if (secret === '') return secret;
      this.#redactSecret(secret, location, { kind: 'property', name: '(by your pattern)' });
      return getReplacement?.(secret) ?? REDACTED;
    };
    return this.#patterns.reduce(
      (redactedText, pattern) => redactedText.replace(pattern, redactMatch),
      text,
    );
  }

  #redactDetected(
    text: string,
    location: string,
    getReplacement?: (secret: string) => string,
  ): string {
    return replaceSpans(text, findSecrets(text, this.#overrides), (span) => {
      const { start, end, name, value, jsonNumber } = span;
      const source = text.slice(start, end);
      const field = name === undefined ? undefined : ({ kind: 'parameter', name } as const);
      const replacement = this.#redactSecret(value, location, field);
      if (replacement === value) return source;
      if (jsonNumber && isResponseLocation(location)) return REDACTED_NUMBER;
      if (jsonNumber === 'top-level') return `"${replacement}"`;
      return replacement === REDACTED && getReplacement ? getReplacement(source) : replacement;
    });
  }

  /** Of a value with nested data, only the secret is replaced: the rest identifies the request. */
  #redactParameters(text: string, location: string): string {
    const redactPair = (pair: string): string => {
      const [name = '', [value = ''] = []] = [...parseParameters(pair)][0] ?? [];
      const field = parseField(name, 'parameter');
      const override = this.#getOverride(name);
      if (value === '' || !(override ?? isSecretValue(field, value, this.#overrides))) return pair;
      const replacement = this.#redactSecret(value, location, { ...field, name });
      return replacement === value ? pair : `${pair.replace(/=.*/s, '')}=${replacement}`;
    };
    const namedText = text.split('&').map(redactPair).join('&');
    const patternText =
      this.#patterns.length > 0
        ? rewriteParameterValues(namedText, location, (part) =>
            this.#redactByPattern(part, location),
          )
        : namedText;
    // A secret that is not terminated, such as `<password>`, must not swallow later parameters.
    return this.#redactDetected(patternText, location, (secret) =>
      secret.replace(/^[^&]*/, REDACTED).replace(/(?<=&[^&=]{0,100}=)[^&]+/g, REDACTED),
    );
  }

  #redactHeader(name: string, value: string, side: ExchangeSide): string {
    const location = `${side} header`;
    if (this.#getOverride(name) === false) return value;
    if (!isSecretValue({ kind: 'header', name }, value, this.#overrides)) {
      const valueLocation = `${location} ${name}`;
      return this.#redactDetected(this.#redactByPattern(value, valueLocation), valueLocation);
    }
    if (name === 'cookie' || name === 'set-cookie') {
      // Some gateways join several `Set-Cookie` headers with commas.
      const cookiePattern =
        name === 'cookie'
          ? /(?<![^=;\s])([^=;\s]*)=([^;]+)/g
          : /(^[^=;]*|(?<=, ?)[^=;,\s]+)=([^;,]+(?:,(?! ?[^=;,\s]+=)[^;,]*)*)/g;
      if (value.includes('='))
        return value.replace(
          cookiePattern,
          (match, cookieName: string, secret: string) =>
            this.#redactCookie(cookieName, secret, side) ?? match,
        );
    }
    const [, scheme = '', secret = value] =
      /^(Bearer |Basic |Digest |Token )(.+)/i.exec(value) ?? [];
    if (/^basic/i.test(scheme))
      this.#collectBasicCredentials(Buffer.from(secret, 'base64').toString());
    // Other schemes embed the token in parameters, as in `OAuth oauth_token="…"`.
    for (const part of secret.split(/[\s,="]+/))
      if (isOpaqueToken(part)) this.#knownSecrets.add(part);
    return scheme + this.#redactSecret(secret, location, { kind: 'header', name });
  }

  #redactCookie(name: string, rawValue: string, side: ExchangeSide): string | undefined {
    const value = rawValue.trim().replace(/^"(.*)"$/, '$1');
    const field = { kind: 'cookie', name } as const;
    const isSecret =
      isSecretValue(field, percentDecode(value), this.#overrides) ||
      this.#getOverride(side === 'request' ? 'cookie' : 'set-cookie') ||
      this.#redactByPattern(value, `${side} cookie`) !== value;
    if (!isSecret) return undefined;
    // A short value with a non-secret name also occurs as ordinary data.
    const hasSecretName = this.#getOverride(name) ?? (isSecretName(name) || /\bsid$/i.test(name));
    if (hasSecretName || value.length >= 16) this.#knownSecrets.add(value);
    return `${name}=${this.#getReplacement(value, `${side} cookie`, field)}`;
  }

  /** The response body of a route such as `/token` may consist of the secret alone. */
  #collectBareToken({ request, response }: Capture): void {
    const lastSegment = splitUrl(request.url)[0].split('/').findLast(Boolean) ?? '';
    const isTokenRoute =
      this.#getOverride(lastSegment) ??
      (isSecretName(lastSegment) || /^(login|sign-?in)$/i.test(lastSegment));
    if (!isTokenRoute) return;
    const token = response.body.toString().trim().replace(/^"|"$/g, '');
    if (isOpaqueToken(token)) this.#knownSecrets.add(token);
  }

  /** Stores the password, or the user name if there is none: some APIs use it for the API key. */
  #collectBasicCredentials(credentials: string): void {
    const [user = '', ...password] = credentials.split(':');
    this.#knownSecrets.add(password.join(':') || user);
  }
}
