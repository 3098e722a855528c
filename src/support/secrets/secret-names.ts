/**
 * What a field's name says about its value.
 * - `credential`: it is a secret, as under `password`.
 * - `ambiguous`: it is a secret unless it looks like an identifier, as under `token`.
 * - `key`: it is a secret if it has high entropy, as under `writeKey`.
 * - `possible-key`: as `key`, but a UUID is an identifier, as under `projectKey`.
 */
export type NameClass = 'credential' | 'ambiguous' | 'key' | 'possible-key' | 'data';

const CREDENTIAL_SUFFIX =
  /(authorization|authentication|cookie|token|secret|password|passwd|pwd|passphrase|passcode|jwt|cv[cv]|mnemonic|(seed|recovery)phrase|connectionstring|credentials?|signature|assertion|sess(ion)?id|password(confirm|confirmation|hash|digest|repeat|again)|(secret|token|password|(api|secret|private)key)(value|string|pem|data|base|hex|bytes)|(recovery|backup|mfa|otp|auth|authorization|security|verification)code|(code|oauth)verifier|samlresponse|[cx]srf|(card|cc)(number|num|no)|(db|user|admin|root|smtp|mail|ftp|proxy)(pass|pw)|(api|app|application|auth|access|secret|session|private|subscription|functions|license|signing)key)s?$/;
const CREDENTIAL_NAME = /^(xauth|pass|pw|pin|t?otp|sig)$/;
/** Matches the last word of a name such as `db_pass` or `cardPin`, but not of `bypass`. */
const CREDENTIAL_LAST_WORD = /(?:[_-](?i:pass|pw|pin|t?otp)|[a-z](?:Pass|Pw|Pin|Otp))\d?$/;
/** Names of cursors, counts and tickets, which resemble those of credentials. */
const DATA_SUFFIX =
  /(page|next|continuation|pagination|sync)token$|tokens$|^(boarding|day|season|first|second|multi|render|must|map|gpio)(pass|pin)$/;
/** Vendor headers that continue after the secret keyword, such as `x-api-token-id`. */
const CREDENTIAL_INFIX =
  /^x-(?:.*-)?(?<!(?:page|next|continuation|pagination|sync)-)(?:(?:api|auth|access)?(?:token|secret)|password|credentials?|(?:api|auth|access|private)-?key)-/i;
const METADATA_WORD =
  /-(?:type|expir\w*|ttl|lifetime|count|limit|remaining|reset|used|usage|cost|scopes?|ur[il]|name|version|status|required|valid|length)(?:-|$)/i;

const AMBIGUOUS_NAME = /^(auth|key|session|(from|to|base|quote|buy|sell|input|output)?token)$/;
const KEY_NAME =
  /^(keys|access|refresh|bearer|devicecode|sid|hmac|seed|psk)$|(tokens|pass|keybase|auth)$|^x.*key$|(master|client|consumer|encryption|account|user|admin|plaintext|write|read|primary|secondary|hmac|server|shared|service|ingest|integration|deploy|stream|sdk|webhook)keys?$/;
const POSSIBLE_KEY_NAME =
  /(key|secret)s?(data|material|value|string|bytes|base|hex)?$|(key|secret|token)(prod(uction)?|live|test|dev|staging|sandbox|old|new|primary|secondary|encrypted|plain(text)?|raw)$|^(secret|password)(?!.*(id|arn|name|version)$)/;
/** Keys that are published, or that identify a record. */
const DATA_KEY_NAME =
  /(public|pub|publishable|site|idempotency|cache|surrogate|partition|routing|sort|row|range|foreign|object|file|dedupe?|deduplication|lookup|evaluated|start|next|page|pagination|websocket)keys?$/;

const MAX_NAME_CHARACTERS = 100;
const MAX_CACHED_NAMES = 5000;
const classByName = new Map<string, NameClass>();

/** Returns the same string for `X-Tenant-Id`, `x_tenant_id` and `xTenantId`. */
export function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, '');
}

export function classifyName(name: string): NameClass {
  if (classByName.size >= MAX_CACHED_NAMES) classByName.clear();
  return classByName.getOrInsertComputed(name.slice(-MAX_NAME_CHARACTERS), computeNameClass);
}

function computeNameClass(name: string): NameClass {
  if (CREDENTIAL_INFIX.test(name) && !METADATA_WORD.test(name)) return 'credential';
  const letters = name.toLowerCase().replace(/v\d+$|[^a-z]/g, '');
  if (AMBIGUOUS_NAME.test(letters)) return 'ambiguous';
  const isCredential =
    CREDENTIAL_SUFFIX.test(letters) ||
    CREDENTIAL_NAME.test(letters) ||
    CREDENTIAL_LAST_WORD.test(name);
  if (isCredential && !DATA_SUFFIX.test(letters)) return 'credential';
  if (DATA_KEY_NAME.test(letters)) return 'data';
  if (KEY_NAME.test(letters)) return 'key';
  return POSSIBLE_KEY_NAME.test(letters) ? 'possible-key' : 'data';
}

/** Whether a header, parameter or field called `name` usually contains a credential. */
export function isSecretName(name: string): boolean {
  const nameClass = classifyName(name);
  return nameClass === 'credential' || nameClass === 'ambiguous';
}

/** Whether `name` is that of a pagination cursor, whose encoded content a replay depends on. */
export function isCursorName(name: string): boolean {
  return /(cursor|after|before|marker|(page|next|continuation|pagination|sync)[_-]?token)$/i.test(
    name.slice(-MAX_NAME_CHARACTERS),
  );
}
