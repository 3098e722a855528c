/** Compiles a host name in which each `*` matches one or more labels, as in `*.s3.test`. */
export function compileHostPattern(pattern: string): RegExp {
  const parts = pattern.split('*').map((part) => RegExp.escape(part));
  return new RegExp(`^${parts.join('.+')}\\.?$`, 'i');
}
