import type { Shard } from '../../src/features/coverage/run/shard-file.js';
import { writeShard } from '../../src/features/coverage/run/write-shard.js';

/** With these flags, Jest exits with 0 without running tests. */
const NO_RUN_FLAG_PATTERN = / --(list-?tests|collect-?tests|show-?config|clear-?cache)\b/i;

function parseShardFlag(): Shard | undefined {
  const flags = process.argv.join(' ');
  const [, index, count] = / --shard[= ](\d+)\/(\d+)/.exec(flags) ?? [];
  const mayBeEmpty = count !== undefined && !NO_RUN_FLAG_PATTERN.test(flags);
  return mayBeEmpty ? { index: Number(index), count: Number(count) } : undefined;
}

/**
 * Jest runs no teardown for a shard with no test file, so `--merge` would report that shard as
 * missing.
 */
export function saveEmptyShard(directory: string): void {
  const shard = parseShardFlag();
  if (!shard) return;
  writeShard(directory, shard, []);
}
