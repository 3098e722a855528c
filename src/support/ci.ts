import ciInfo from 'ci-info';

/** The variable `CI` decides if it is set. Otherwise the variables of each known CI system do. */
export function isCi(): boolean {
  const value = process.env['CI'];
  return value ? !/^(false|0)$/i.test(value) : ciInfo.isCI;
}
