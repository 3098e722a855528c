/** Loading `node:crypto` takes milliseconds and most runs do not need it, so it loads on first use. */
export function loadCrypto(): typeof import('node:crypto') {
  return process.getBuiltinModule('node:crypto');
}
