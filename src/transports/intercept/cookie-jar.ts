import { isLoopbackHost } from '../../support/loopback.js';

export interface CookieJar {
  /** Includes the `HttpOnly` cookies, which `document.cookie` hides. */
  getCookieHeader(url: URL): string;
  setCookie(setCookieHeader: string, url: URL): void;
}

interface ToughCookieJar {
  getCookieStringSync(url: string): string;
  setCookieSync(header: string, url: string, options: { ignoreError: boolean }): unknown;
}

const jarsByDocument = new WeakMap<object, CookieJar | undefined>();

/** Returns the store behind jsdom's `document.cookie` and `XMLHttpRequest`. */
export function getPageCookieJar(): CookieJar | undefined {
  const { document } = globalThis as { document?: object };
  return document && jarsByDocument.getOrInsertComputed(document, findJsdomCookieJar);
}

/** Vitest exposes the `JSDOM` instance. In Jest, the jar comes from the document's implementation. */
function findJsdomCookieJar(document: object): CookieJar | undefined {
  const { jsdom } = globalThis as { jsdom?: { cookieJar?: ToughCookieJar } };
  const jar =
    jsdom?.cookieJar ??
    Object.getOwnPropertySymbols(document)
      .map((key) => Reflect.get(document, key) as { _cookieJar?: ToughCookieJar } | undefined)
      .find((implementation) => implementation?._cookieJar)?._cookieJar;
  return (
    jar && {
      getCookieHeader: (url) => jar.getCookieStringSync(toSecureContextUrl(url)),
      setCookie: (header, url) =>
        void jar.setCookieSync(header, toSecureContextUrl(url), { ignoreError: true }),
    }
  );
}

/** Browsers send `Secure` cookies to loopback hosts over plain HTTP too. */
function toSecureContextUrl({ href, host }: URL): string {
  return isLoopbackHost(host) ? href.replace(/^http:/, 'https:') : href;
}
