import { toHeaderPairs } from '../../../support/headers.js';
import type { RawHeaders } from '../../../support/headers.js';
import { throwHelperError } from './helper-call.js';

let activeChanges: ResponseChanges | undefined;

/** The status and headers that the helper `modifyResponse` sets while one response renders. */
export class ResponseChanges {
  status: number | undefined = undefined;
  #headersByLowerCaseName: Map<string, [string, string]> | undefined = undefined;

  /** Calls `render`, which must be synchronous, and records the changes that its templates make. */
  collect<Result>(render: () => Result): Result {
    // oxlint-disable-next-line typescript/no-this-alias -- helpers reach it through getResponseChanges
    activeChanges = this;
    try {
      return render();
    } finally {
      activeChanges = undefined;
    }
  }

  setHeader(name: string, value: string): void {
    (this.#headersByLowerCaseName ??= new Map()).set(name.toLowerCase(), [name, value]);
  }

  /** A changed header replaces all `declaredHeaders` of that name. */
  applyToHeaders(declaredHeaders: RawHeaders): RawHeaders {
    const changedHeaders = this.#headersByLowerCaseName;
    if (!changedHeaders) return declaredHeaders;
    return [
      ...toHeaderPairs(declaredHeaders).filter(([name]) => !changedHeaders.has(name.toLowerCase())),
      ...changedHeaders.values(),
    ].flat();
  }
}

export function getResponseChanges(): ResponseChanges {
  return (
    activeChanges ??
    throwHelperError('modifyResponse cannot be used in a stream, a proxy mapping or a webhook.')
  );
}
