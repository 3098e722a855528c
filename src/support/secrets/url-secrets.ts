import { isUuid } from '../ids.js';
import { isHighEntropy, isOpaqueToken } from './entropy.js';
import { iterateMatches } from './iterate-matches.js';
import { isSecretValue } from './secret-fields.js';
import type { SecretOverrides } from './secret-fields.js';
import { isSecretName } from './secret-names.js';
import type { ReportSpan } from './secret-span.js';

/** Captures the user and the password, which may contain an unescaped `@` or `/`. */
const USER_INFO =
  /:\/\/([^\s/:"<>\\?#&[]{0,256})(?::(?!\d{1,5}[/?#,;&')])([^\s"<>\\@]{0,256}(?:@[^\s/?#"<>\\@&,]{0,256}){0,5}))?@/dg;
/** Captures a segment and the one after it. Django puts a short user id between the two. */
const SEGMENT_PAIR = /\/([\w-]{3,40})(?=(?:(?<=reset)\/\w{1,8})?\/([\w.~%+=-]{16}[\w.~%+=-]*))/dg;
/** Routes whose next segment is a one-time token. */
const TOKEN_ROUTE =
  /^(tokens|reset|recover|magic|key)$|password|magic[_-]?link|(verify|confirm|activate)[_-]?(email|account)|email[_-]?(verif|confirm)/i;
/** Routes whose next segment is a one-time token, unless it is a UUID or an id such as `inv_81x`. */
const POSSIBLE_TOKEN_ROUTE =
  /^(?:\w+[_-])?(verify|verification|confirm|confirmation|activate|activation|invites?|invitations?|accept|unsubscribe|unlock|login|sign-?in|hooks)(?:[_-]\w+)?$/i;

/** Reports the credentials before the host of a URL, and the tokens in its path. */
export function findUrlSecrets(
  text: string,
  overrides: SecretOverrides | undefined,
  report: ReportSpan,
): void {
  if (!text.includes('/')) return;
  const reportGroup = (match: RegExpExecArray, group: number, name?: string): void => {
    const [start = 0, end = 0] = match.indices?.[group] ?? [];
    report({ start, end, value: text.slice(start, end), name });
  };
  for (const match of text.includes('@') ? iterateMatches(text, USER_INFO) : []) {
    const [, user = '', password = ''] = match;
    if (isOpaqueToken(user) && !user.includes('@')) reportGroup(match, 1);
    if (isSecretValue({ kind: 'property', name: 'password' }, password)) reportGroup(match, 2);
  }
  for (const match of iterateMatches(text, SEGMENT_PAIR)) {
    const [, route = '', segment = ''] = match;
    if (isTokenSegment(route, segment, overrides)) reportGroup(match, 2, `after /${route}`);
  }
}

function isTokenSegment(
  route: string,
  segment: string,
  overrides: SecretOverrides | undefined,
): boolean {
  const override = overrides?.isSecretName?.(route);
  if (override !== undefined) return override && isOpaqueToken(segment);
  // In a collection such as `/apikeys`, a readable name or a MongoDB id identifies a record.
  if (route.endsWith('s') && (!isHighEntropy(segment) || /^[\da-f]{24}$/.test(segment)))
    return false;
  if (isSecretName(route) || TOKEN_ROUTE.test(route))
    return isOpaqueToken(segment) && isSecretValue({ kind: 'parameter', name: 'token' }, segment);
  return (
    POSSIBLE_TOKEN_ROUTE.test(route) &&
    isHighEntropy(segment) &&
    !isUuid(segment) &&
    !/^[a-z]{2,6}_/.test(segment)
  );
}
