export function isLoopbackAddress(address: string | undefined): boolean {
  return address === '::1' || /^(::ffff:)?127(\.\d{1,3}){3}$/.test(address ?? '');
}

/** `host` is a `Host` header value: a name or an address, with or without a port. */
export function isLoopbackHost(host: string): boolean {
  return /^((?:[\w-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i.test(host);
}

export function isLoopbackOrigin(origin: string): boolean {
  return /^https?:\/\//i.test(origin) && isLoopbackHost(origin.slice(origin.indexOf('//') + 2));
}

/**
 * Excludes requests with forwarding headers, because a local proxy or tunnel connects from loopback
 * on behalf of a remote client.
 */
export function isLocalCaller(address: string | undefined, rawHeaders: readonly string[]): boolean {
  const isForwarded = rawHeaders.some(
    (name, index) => index % 2 === 0 && /^(forwarded$|x-forwarded-)/i.test(name),
  );
  return isLoopbackAddress(address) && !isForwarded;
}
