import { isUuid } from '../ids.js';
import { countRandomCharacters, isHighEntropy, isOpaqueToken } from './entropy.js';
import { classifyName, isSecretName } from './secret-names.js';

/** A named value's position in a request or a response. */
export interface Field {
  /** `parameter` is for a query or a form, and `property` for a document such as JSON or XML. */
  kind: 'header' | 'cookie' | 'parameter' | 'property';
  name: string;
  /** The enclosing name, as `card` in `card[number]`. */
  parent?: string | undefined;
  /** Set if the sibling fields are those of an OAuth exchange, a JSON Web Key or a payment card. */
  schema?: 'oauth' | 'jwk' | 'card' | undefined;
}

/** A user's exceptions to the built-in rules. */
export interface SecretOverrides {
  /** Returns whether every value under `name` is secret, or `undefined` for the built-in rules. */
  isSecretName?(name: string): boolean | undefined;
}

/** A mask, a template expression or a wildcard, which stands for a value but contains none. */
const PLACEHOLDER =
  /^(?:(?:Bearer|Basic) )?(?:REDACTED(?:-account-\d+)?|\[masked\]|\{\{[^"']*\}\}|\$\{json-unit\.[\w-]+\}|(?:\.|\[\^[^\]]{1,4}\])[*+])$/;
const MAX_PLACEHOLDER_CHARACTERS = 200;
/** A ticker symbol, a contract address or a Twilio resource id. */
const PUBLIC_IDENTIFIER = /^(?:[a-z]{0,2}[A-Z]{2,5}|0x[\da-fA-F]{40}|[A-Z]{2}[\da-f]{32})$/;
/** Properties that contain the secret in an object such as `"token": { "value": … }`. */
const VALUE_PROPERTY = /^(value|id|data|raw|text|plain|old|new|current|access|refresh)$/i;
/** Objects in which any property may contain a secret. */
const SECRET_CONTAINER = /(secrets|cookies|credentials|api_?keys)$/i;
const CARD_CONTAINER = /(card|^cc|^source|payment_?method)$/i;
const CARD_NUMBER = /^[\d +-]{12,30}$/;
const JWK_PRIVATE_PROPERTY = /^(d|p|q|dp|dq|qi|k)$/;
const KEY_PARAMETER = /^(app_?id|ticket|wskey)$/i;
const PREFERENCE_COOKIE =
  /(locale|lang|language|lng|i18n\w*|currency|country|region|theme|color[_-]?(scheme|mode)|tz|time[_-]?zone)$/i;
const MAX_FIELD_PATH_CHARACTERS = 200;

/** Parses a path such as `card[number]`, `wsse:Password` or `$.card.cvc`. */
export function parseField(path: string, kind: Field['kind']): Field {
  if (!/[^\w-]/.test(path)) return { kind, name: path };
  const names = path
    .slice(-MAX_FIELD_PATH_CHARACTERS)
    .split(/%5[bd]|[^\w-]/i)
    .filter((name) => /[a-z]/i.test(name));
  // In `api.key` or `API key`, only the entire path is the name of a credential.
  if (classifyName(names.at(-1) ?? '') !== 'credential' && /^\w+[. ]\w+$/.test(path))
    if (classifyName(path) === 'credential') return { kind, name: path };
  return { kind, name: names.at(-1) ?? '', parent: names.at(-2) };
}

/** Returns false if no value of `field` is secret, so that the value need not be read. */
export function mayContainSecret(field: Field, overrides?: SecretOverrides): boolean {
  const { kind, name, parent } = field;
  return (
    overrides?.isSecretName?.(name) ??
    (kind === 'cookie' ||
      parent !== undefined ||
      /^pan$/i.test(name) ||
      classifyName(name) !== 'data' ||
      (kind === 'parameter' && (name === 'code' || KEY_PARAMETER.test(name))))
  );
}

/** Whether `value` is a secret because of the field that contains it. */
export function isSecretValue(field: Field, value: string, overrides?: SecretOverrides): boolean {
  if (value === '' || isPlaceholder(value)) return false;
  return (
    overrides?.isSecretName?.(field.name) ??
    (isSecretByName(field, value) ||
      isSecretByParent(field, value, overrides) ||
      isSecretBySchema(field, value))
  );
}

export function isPlaceholder(value: string): boolean {
  return value.length <= MAX_PLACEHOLDER_CHARACTERS && PLACEHOLDER.test(value);
}

function isSecretByName({ kind, name }: Field, value: string): boolean {
  if (kind === 'cookie') return !(PREFERENCE_COOKIE.test(name) && isPreference(name, value));
  const nameClass = classifyName(name);
  if (nameClass === 'credential') return true;
  if (nameClass === 'data')
    return kind === 'parameter' && KEY_PARAMETER.test(name) && isGeneratedValue(value);
  if (PUBLIC_IDENTIFIER.test(value)) return kind === 'header' && nameClass === 'ambiguous';
  // In a document, `key` is usually the label of an entry.
  if (nameClass === 'ambiguous' && !(kind === 'property' && /^key$/i.test(name))) return true;
  if (isUuid(value)) return nameClass !== 'possible-key' && !/^sid$/i.test(name);
  return kind === 'header' ? isOpaqueToken(value) : isHighEntropy(value);
}

/** Whether `value` mixes letters and digits, or is random, unlike a number or a word. */
export function isGeneratedValue(value: string): boolean {
  return (
    /^(?=\D*\d)(?=[^a-z]*[a-z])[^\s.]{6,64}$/i.test(value.slice(0, 65)) || isHighEntropy(value)
  );
}

function isPreference(name: string, value: string): boolean {
  return !isSecretName(name) && value.length <= 40 && !isHighEntropy(value);
}

function isSecretByParent(
  { name, parent }: Field,
  value: string,
  overrides: SecretOverrides | undefined,
): boolean {
  if (!parent) return false;
  if (/^(number|num|pan)$/i.test(name) && CARD_CONTAINER.test(parent))
    return CARD_NUMBER.test(value) || /card$/i.test(parent);
  const override = overrides?.isSecretName?.(parent);
  if (override === false) return false;
  if (/passwords$/i.test(parent) && isGeneratedValue(value) && !/id$/i.test(name)) return true;
  if (!VALUE_PROPERTY.test(name)) return SECRET_CONTAINER.test(parent) && isOpaqueToken(value);
  if (override) return true;
  if (/^id$/i.test(name) && !isGeneratedValue(value)) return false;
  if (/tokens$/i.test(parent)) return true;
  return isSecretByName({ kind: 'property', name: parent }, value);
}

function isSecretBySchema({ kind, name, schema }: Field, value: string): boolean {
  if (/^pan$/i.test(name) || (schema === 'card' && name === 'number'))
    return CARD_NUMBER.test(value);
  if (name === 'code') {
    // A country, a coupon or an error has a `code` too, which is short or readable.
    if (schema === 'oauth') return value.length >= 6 && !/^[a-z]+(_[a-z]+){1,5}$/.test(value);
    return (
      kind === 'parameter' &&
      (isOpaqueToken(value) || (/[a-z]/.test(value) && countRandomCharacters(value) >= 8))
    );
  }
  if (kind !== 'property' || !JWK_PRIVATE_PROPERTY.test(name)) return false;
  return (
    schema === 'jwk' ||
    (/^[\w-]{43,2048}$/.test(value) && /[A-Z]/.test(value) && isHighEntropy(value))
  );
}

/**
 * Whether a secret could also be an ordinary word or number that selects a resource, as in
 * `?token=bitcoin`. Only the responses can tell the two apart.
 */
export function isPossibleSelector({ kind, name }: Field, value: string): boolean {
  const hasAmbiguousName =
    kind === 'cookie'
      ? classifyName(name) === 'data' && !/sess|auth|login|remember/i.test(name)
      : kind !== 'header' && classifyName(name) === 'ambiguous';
  return (
    hasAmbiguousName &&
    /^(?:[A-Z]?[a-z]{1,12}(?:[_.-][a-z]{1,12}){0,2}|\d?[A-Z]{1,8}\d?|\d{1,5}|[a-z]{2}[_-][A-Z]{2})$/.test(
      value,
    ) &&
    !/secret|token|pass|key/i.test(value)
  );
}
