/** The parts of Jest's global configuration that say which tests ran. */
export interface GlobalConfig {
  rootDir: string;
  shard?: { shardIndex: number; shardCount: number };
  listTests?: boolean;
  collectTests?: boolean;
  watch?: boolean;
  watchAll?: boolean;
  onlyChanged?: boolean;
  onlyFailures?: boolean;
  filter?: string;
  testNamePattern?: string;
  testPathPatterns?: { patterns: string[] };
}

export function isFiltered(config: GlobalConfig): boolean {
  const { watch, watchAll, onlyChanged, onlyFailures, filter, testNamePattern } = config;
  const pathPatternCount = config.testPathPatterns?.patterns.length;
  return [
    watch,
    watchAll,
    onlyChanged,
    onlyFailures,
    filter,
    testNamePattern,
    pathPatternCount,
  ].some(Boolean);
}

/** Jest omits `--selectProjects` and `--ignoreProjects` from its global configuration. */
export function hasProjectFilter(): boolean {
  return process.argv.some((flag) => /^--(select|ignore)-?projects/i.test(flag));
}
