import { MASKED_VALUE, MAX_PATH_CHARACTERS } from '../overlay/protocol.js';
import type { CommentLocation } from '../overlay/protocol.js';

/** Parameters that say where a visitor came from, and not what the page displays. */
const TRACKING_PARAMETER = /^(utm_\w+|fbclid|gclid|msclkid)=/;

/** Returns the path, the query and a hash router's route. The gateway masks the secrets in it. */
export function getCurrentPath(): string {
  const path = location.pathname.replace(/^\/+/, '/') + location.search + getHashRoute();
  // Longer than the stored path, because masking a token shortens it.
  return path.slice(0, 4 * MAX_PATH_CHARACTERS);
}

/** Returns `#/orders`, `#!orders` or `#orders`, unless that is an anchor within the page. */
function getHashRoute(): string {
  const { hash } = location;
  if (/^#[!/]/.test(hash)) return hash;
  const name = hash.slice(1);
  const isAnchor =
    name === 'top' || document.getElementById(name) || document.getElementsByName(name).length > 0;
  return !isAnchor && /^[a-z][a-z-]{0,30}([/?]|$)/i.test(name) ? hash : '';
}

/** Ignores the order of parameters. A masked value matches any value. */
export function isOnCurrentPage({ path, fingerprint }: CommentLocation): boolean {
  const currentPath = getCurrentPath();
  // A comment that has no `fingerprint` was stored without its query.
  if (!fingerprint && !path.includes('?'))
    return matchesPart(path, currentPath.replace(/\?[^#]*|#(?!!?\/).*/g, ''));
  const [storedParts, currentParts] = [splitPath(path), splitPath(currentPath)];
  const isTruncated = path.length >= MAX_PATH_CHARACTERS;
  if (isTruncated) storedParts.push(storedParts.pop() + MASKED_VALUE);
  return (
    (isTruncated || storedParts.length === currentParts.length) &&
    storedParts.every((stored) => currentParts.some((current) => matchesPart(stored, current)))
  );
}

/** Splits `/a?b=1&c=2#/d` into `/a`, `&b=1`, `&c=2` and `#/d`. */
function splitPath(path: string): string[] {
  return path
    .replaceAll('?', '&')
    .split(/(?=[&#])/)
    .filter((part) => !/^(&|#!?\/)$/.test(part) && !TRACKING_PARAMETER.test(part.slice(1)));
}

function matchesPart(stored: string, current: string): boolean {
  const [prefix = '', ...rest] = stored.split(MASKED_VALUE);
  const suffix = rest.at(-1);
  if (suffix === undefined) return stored === current;
  return current.startsWith(prefix) && current.endsWith(suffix);
}
