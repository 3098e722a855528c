import { iterateMatches } from './iterate-matches.js';
import { isPlaceholder } from './secret-fields.js';
import type { ReportSpan } from './secret-span.js';

/**
 * Formats that the secretlint rules lack, or match only at their exact length or with their host. A
 * mock sees a path without the real host, and a test's tokens are often shorter than real ones. Each
 * counted repetition has a maximum, because V8 overflows its stack on megabytes of one.
 */
const TOKEN_FORMATS = [
  /(?<=\bBearer )(?!(?:tokens?|scheme|header|prefix|format|realm|auth[a-z]{0,12})\b(?![~+/-]|\.\w))[\w.~+/=-]{6,65536}|(?<=\bBasic )(?=[a-zA-Z]*[\d=])[a-zA-Z\d+/]{14,65536}=*/,
  // A JWT or JWE. The first segment stops at the next `-eyJ`; otherwise repeating that takes
  // quadratic time.
  /\beyJ(?=[\w-]{5})\w*(?:-(?!eyJ)\w*){0,200}\.(?:[\w-]{5,65536}|(?=\.[\w-]{5}))\.[\w-]*(?:\.[\w-]{5,65536}\.[\w-]{5,65536})?/,
  // Stripe, Slack, OpenAI, GitHub, GitLab, npm, Google, SendGrid, Telegram and age.
  /\b[sr]k_(?:live|test)_\w{8,65536}|\bxox[abprs]-[\w-]{10,65536}/,
  /\b(?:whsec_|sk-|gh[pousr]_|github_pat_|glpat-|AIza|GOCSPX-|AGE-SECRET-KEY-)[\w-]{20,65536}|\bnpm_[a-zA-Z\d]{36}/,
  /\b(?:ya29|SG)\.[\w-]{20,65536}(?:\.[\w-]+)?|(?<=\bbot)\d{6,12}:[\w-]{30,65536}/,
];
const ANY_TOKEN_FORMAT = new RegExp(TOKEN_FORMATS.map(({ source }) => source).join('|'), 'g');

/** Captures the credential in a webhook URL of Slack, Discord, Microsoft Teams or Zapier. */
const WEBHOOK_PATH =
  /\/(?:services\/T\w{2,20}\/B\w{2,20}|(?:workflows|triggers)\/[TE][A-Z\d]{6,20}(?:\/A\w{6,20})?\/\d{6,20}|webhooks\/\d{17,20}|IncomingWebhook|hooks\/catch\/\d{1,12})\/([\w-]{6,65536})/g;

const PRIVATE_KEY_HEADER = /BEGIN [A-Z\d ]{0,30}(?:PRIVATE|SECRET) KEY(?: BLOCK)? ?-{4,5}\s*/g;
const TRUNCATED_KEY_BODY = /[\w+/=\s:,-]*/y;

/** Reports the credentials that are recognized by their format, regardless of a field name. */
export function findFormattedSecrets(text: string, report: ReportSpan): void {
  const reportValue = (start: number, value: string): void => {
    if (!isPlaceholder(value)) report({ start, end: start + value.length, value });
  };
  for (const match of iterateMatches(text, ANY_TOKEN_FORMAT)) reportValue(match.index, match[0]);
  for (const { index, 0: path, 1: token = '' } of iterateMatches(text, WEBHOOK_PATH))
    reportValue(index + path.length - token.length, token);
  let keyEnd = 0;
  for (const { index, 0: header } of iterateMatches(text, PRIVATE_KEY_HEADER)) {
    if (index < keyEnd) continue;
    const start = index + header.length;
    const body = readKeyBody(text, start);
    reportValue(start, body.trimEnd());
    keyEnd = start + body.length;
  }
}

/** Reads a PEM or PGP block up to its footer, including headers such as `DEK-Info`. */
function readKeyBody(text: string, start: number): string {
  const footerOffset = text.indexOf('----', start);
  if (footerOffset >= 0 && /^-{4,5} ?END/.test(text.slice(footerOffset, footerOffset + 9)))
    return text.slice(start, footerOffset);
  TRUNCATED_KEY_BODY.lastIndex = start;
  return TRUNCATED_KEY_BODY.exec(text)?.[0] ?? '';
}
