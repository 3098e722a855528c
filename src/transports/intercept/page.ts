import { getHeaderValues, hasHeader } from '../../support/headers.js';
import { mainGlobal } from '../../support/main-realm.js';
import { getClientRequestUrl, subscribeToChannels } from '../clients/client-channels.js';
import type { UndiciRequest } from '../clients/client-channels.js';
import { getPageCookieJar } from './cookie-jar.js';
import { getNetwork } from './network.js';
import type { NetworkMember } from './network.js';
import { getDocumentUrl } from './origin-pattern.js';
import { BASE_URL_KEY } from './page-advice.js';

interface ReceivedCookie {
  header: string;
  url: URL;
}

/** Ties an intercepting mock to the document of a DOM environment. */
export function attachPage(member: NetworkMember): void {
  resetCookiesWithMock(member);
  if (!servesDocument(member)) return;
  member.host.onStop(applyCookiesOnSockets());
  member.host.onStop(() => {
    if (!getNetwork().members.some((other) => other !== member && servesDocument(other)))
      Reflect.deleteProperty(mainGlobal, BASE_URL_KEY);
  });
  Reflect.defineProperty(mainGlobal, BASE_URL_KEY, {
    configurable: true,
    get: () => URL.parse(getDocument()?.baseURI ?? '') ?? undefined,
  });
}

function getDocument(): { baseURI: string; cookie: string } | undefined {
  return Reflect.get(globalThis, 'document') as ReturnType<typeof getDocument>;
}

function servesDocument({ origins }: NetworkMember): boolean {
  const documentUrl = getDocumentUrl();
  return documentUrl !== undefined && origins.some((pattern) => pattern.matchesOrigin(documentUrl));
}

/** A `fetch` that was captured before the mock started uses a socket. Returns a disposer. */
function applyCookiesOnSockets(): () => void {
  const getPageUrl = (request: UndiciRequest): URL | undefined => {
    const url = getClientRequestUrl(request);
    return url && url.origin === getDocumentUrl()?.origin ? url : undefined;
  };
  return subscribeToChannels({
    'undici:request:create'({ request }: { request: UndiciRequest }) {
      const url = getPageUrl(request);
      const cookies = url && getPageCookieJar()?.getCookieHeader(url);
      if (cookies && !hasHeader(request.headers, 'cookie')) request.addHeader('cookie', cookies);
    },
    'undici:request:headers'(message: { request: UndiciRequest; response: { headers: Buffer[] } }) {
      const url = getPageUrl(message.request);
      if (!url || !Array.isArray(message.response.headers)) return;
      for (const header of getHeaderValues(message.response.headers.map(String), 'set-cookie'))
        getPageCookieJar()?.setCookie(header, url);
    },
  });
}

/** The cookies that responses set are state of the mock: a login in one test ends with that test. */
function resetCookiesWithMock({ host }: NetworkMember): void {
  const snapshotState = host.registerSnapshotState<readonly ReceivedCookie[]>([]);
  let currentCookies = snapshotState.value;
  const restoreCookies = (cookies: readonly ReceivedCookie[]): void => {
    if (cookies === currentCookies) return;
    for (const { header, url } of currentCookies) storeCookie({ header: toExpired(header), url });
    for (const cookie of (currentCookies = cookies)) storeCookie(cookie);
  };
  host.events.on('response', ({ request, result }) => {
    const headers = result && !result.fault ? getHeaderValues(result.headers, 'set-cookie') : [];
    const url =
      headers.length > 0 && URL.parse(`${request.scheme}://${request.host}${request.url}`);
    if (!url) return;
    const newCookies = headers.map((header) => ({ header, url }));
    const newKeys = new Set(newCookies.map(getCookieKey));
    const keptCookies = currentCookies.filter((cookie) => !newKeys.has(getCookieKey(cookie)));
    snapshotState.value = currentCookies = [...keptCookies, ...newCookies];
  });
  host.events.on('reset', () => restoreCookies(snapshotState.value));
  host.onStop(() => restoreCookies([]));
}

function getCookieKey({ header, url }: ReceivedCookie): string {
  return `${url.origin}${url.pathname} ${toExpired(header)}`;
}

function toExpired(header: string): string {
  const withoutValue = header.replace(/=[^;]*/, '=').replace(/;\s*(expires|max-age)=[^;]*/gi, '');
  return `${withoutValue}; Expires=Thu, 01 Jan 1970 00:00:01 GMT`;
}

/** happy-dom's `document.cookie` also accepts the `HttpOnly` attribute. */
function storeCookie({ header, url }: ReceivedCookie): void {
  const cookieJar = getPageCookieJar();
  const document = getDocument();
  if (cookieJar) cookieJar.setCookie(header, url);
  else if (document && url.origin === getDocumentUrl()?.origin) document.cookie = header;
}
