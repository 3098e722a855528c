import { webGlobals } from './web-globals.js';

/** A `Response` with `url`, `redirected` and `type`, which its constructor cannot set. */
export class FetchedResponse extends webGlobals.Response {
  #url: URL | undefined;
  #isRedirected = false;

  setFinalUrl(url: URL, isRedirected: boolean): this {
    this.#url = url;
    this.#isRedirected = isRedirected;
    return this;
  }

  override get url(): string {
    return this.#url ? this.#url.origin + this.#url.pathname + this.#url.search : '';
  }

  override get redirected(): boolean {
    return this.#isRedirected;
  }

  override get type(): ResponseType {
    return 'basic';
  }

  override clone(): Response {
    return copyResponseFields(this, super.clone());
  }
}

export function markAsRedirected(response: Response): Response {
  const { url, type, status } = response;
  return copyResponseFields({ url, type, status, redirected: true }, response);
}

function copyResponseFields(
  { url, redirected, type, status }: Pick<Response, 'url' | 'redirected' | 'type' | 'status'>,
  copy: Response,
): Response {
  const cloneNatively = copy.clone.bind(copy);
  const fields = {
    url,
    redirected,
    type,
    status,
    clone: () => copyResponseFields(copy, cloneNatively()),
  };
  for (const [name, value] of Object.entries(fields))
    Object.defineProperty(copy, name, { value, configurable: true });
  return copy;
}
