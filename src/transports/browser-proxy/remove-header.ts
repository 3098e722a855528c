import type { IncomingMessage } from 'node:http';

/** Removes the last header called `name`, which is in lower case, and returns its value. */
export function removeHeader(request: IncomingMessage, name: string): string | undefined {
  const { rawHeaders } = request;
  const index = rawHeaders.findLastIndex(
    (text, textIndex) => textIndex % 2 === 0 && text.toLowerCase() === name,
  );
  if (index < 0) return undefined;
  Reflect.deleteProperty(request.headers, name);
  // Node reads `rawHeaders` up to a count that it keeps under a private symbol.
  const countKey = Object.getOwnPropertySymbols(request).find(
    ({ description }) => description === 'kHeadersCount',
  );
  if (countKey) Reflect.set(request, countKey, rawHeaders.length - 2);
  return rawHeaders.splice(index, 2)[1];
}
