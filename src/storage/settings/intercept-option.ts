/**
 * What `setupServer()` from `msw/node` returns. Importing MSW's type would require every user to
 * install MSW.
 */
export interface MswServer {
  use(...handlers: never[]): void;
  resetHandlers(...handlers: never[]): void;
}

/**
 * One origin such as `https://api.example.com` or `https://*.example.com`, or several. `page` is the
 * origin of the document, and `page:/api` a path prefix on it.
 */
export type InterceptOrigins = string | readonly string[];

/** With `server`, the mock adds its handlers to an MSW server that the test starts and closes. */
export type InterceptOption = InterceptOrigins | { origin: InterceptOrigins; server?: MswServer };
