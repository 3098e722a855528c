import { createHash } from 'node:crypto';
import { join, relative, sep } from 'node:path';
import { isDirectory, listFiles } from '../../../storage/files.js';
import { existsSync, readFileSync } from '../../../support/file-system.js';

/**
 * In order of precedence: mockwright, GitHub Actions, GitLab, CircleCI, Buildkite and Azure
 * Pipelines.
 */
const RUN_ID_VARIABLES = [
  'MOCKWRIGHT_RUN_ID',
  'GITHUB_RUN_ID',
  'CI_PIPELINE_ID',
  'CIRCLE_WORKFLOW_WORKSPACE_ID',
  'BUILDKITE_BUILD_ID',
  'BUILD_BUILDID',
];

/**
 * Returns the ID that all jobs of one CI run share, or `undefined` if none of `RUN_ID_VARIABLES` is
 * set.
 */
export function getCurrentRunId(): string | undefined {
  return RUN_ID_VARIABLES.map((name) => process.env[name]).find(Boolean);
}

/**
 * Hashes the file or directory at `path`, or returns `undefined` if it does not exist. Ignores
 * carriage returns, because shards may check out one commit on different operating systems.
 */
export function computePathDigest(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const hash = createHash('sha256');
  const names = isDirectory(path) ? listFiles(path, 'the mocks') : [''];
  for (const name of names.filter((fileName) => !fileName.includes('__files/')))
    hash.update(`${name}\0${readFileSync(join(path, name), 'latin1').replaceAll('\r', '')}\0`);
  return hash.digest('hex').slice(0, 16);
}

/**
 * Returns the digests of `paths`, keyed by path relative to `baseDirectory` with forward slashes.
 */
export function computePathDigests(
  paths: readonly string[],
  baseDirectory: string,
): Record<string, string> {
  const entries = [...new Set(paths)].flatMap((path) => {
    const digest = computePathDigest(path);
    return digest ? [[relative(baseDirectory, path).replaceAll(sep, '/'), digest] as const] : [];
  });
  return Object.fromEntries(entries);
}
