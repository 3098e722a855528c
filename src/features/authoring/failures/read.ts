import { join, resolve } from 'node:path';
import * as v from 'valibot';
import type { FeatureHost } from '../../../control/feature-host.js';
import { listVisibleEntries } from '../../../storage/files.js';
import { getRunDataDirectory } from '../../../storage/run-data-directory.js';
import type { OpenapiOption } from '../../../storage/settings/openapi-option.js';
import { MockwrightError } from '../../../support/errors.js';
import { existsSync, readFileSync } from '../../../support/file-system.js';
import { FAILURE_FILE_EXTENSION, getBaseDirectory } from './files.js';
import { FAILURE_FORMAT_VERSION } from './format.js';
import type { FailureDetails, FailureSummary } from './format.js';
import { fromSavedOpenapiOption } from './saved-settings.js';
import { FAILURES_DIRECTORY } from './test-identity.js';

export interface SavedFailure {
  summary: FailureSummary;
  /** The test file and the mock's root, as absolute paths. */
  file: string;
  root: string | undefined;
  /** The mock's option, with absolute paths. */
  openapi: OpenapiOption | undefined;
  /** The file from which it was read. */
  path: string;
}

const messageFields = {
  headers: v.array(v.string()),
  body: v.optional(v.string()),
  base64Body: v.optional(v.string()),
};
const summarySchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.looseObject({
    format: v.literal(FAILURE_FORMAT_VERSION),
    id: v.string(),
    file: v.string(),
    root: v.optional(v.string()),
    scenario: v.string(),
    failedAt: v.string(),
  }),
);
const detailsSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.looseObject({
    errors: v.array(v.string()),
    exchanges: v.array(
      v.looseObject({
        request: v.looseObject({ method: v.string(), url: v.string(), ...messageFields }),
        response: v.optional(v.looseObject({ status: v.number(), ...messageFields })),
      }),
    ),
    stubs: v.array(
      v.looseObject({
        id: v.string(),
        mapping: v.looseObject({ request: v.looseObject({}), response: v.looseObject({}) }),
      }),
    ),
    states: v.array(v.tuple([v.string(), v.string()])),
  }),
);

/**
 * Maps each saved failure's path to its directory. Searches `.mockwright` beside the root, inside
 * the root (for services whose roots are its subdirectories), and where a mock with no root saves.
 */
function listFailureFiles({ workspace }: FeatureHost): Map<string, string> {
  const roots = workspace ? [workspace.root, join(workspace.root, 'service')] : [];
  const directories = [...roots, undefined].map((root) =>
    join(getRunDataDirectory(root), FAILURES_DIRECTORY),
  );
  return new Map(
    directories.flatMap((directory) =>
      listVisibleEntries(directory)
        .filter(({ name }) => name.endsWith(FAILURE_FILE_EXTENSION))
        .map(({ name }) => [join(directory, name), directory] as const),
    ),
  );
}

function readLines(path: string): string[] {
  try {
    return readFileSync(path, 'utf8').split('\n');
  } catch {
    // A concurrent test run deleted the file because its test passed.
    return [];
  }
}

function readSummary(path: string, directory: string): SavedFailure | undefined {
  const parsed = v.safeParse(summarySchema, readLines(path)[0]);
  if (!parsed.success) return undefined;
  const summary = parsed.output as unknown as FailureSummary;
  const baseDirectory = getBaseDirectory(directory);
  const root = summary.root === undefined ? undefined : resolve(baseDirectory, summary.root);
  const openapi = fromSavedOpenapiOption(summary.openapi, directory);
  return { summary, file: resolve(baseDirectory, summary.file), root, openapi, path };
}

/** Returns the saved failures, newest first, except those whose test file no longer exists. */
export function listFailures(host: FeatureHost): {
  failures: SavedFailure[];
  unreadableCount: number;
} {
  const parsedFailures = [...listFailureFiles(host)].map(([path, directory]) =>
    readSummary(path, directory),
  );
  const readableFailures = parsedFailures.filter((failure) => failure !== undefined);
  const failures = readableFailures
    .filter(({ file }) => existsSync(file))
    .sort((left, right) => right.summary.failedAt.localeCompare(left.summary.failedAt));
  return { failures, unreadableCount: parsedFailures.length - readableFailures.length };
}

/**
 * `id` is only compared with existing file names and never joined into a path, which prevents path
 * traversal.
 */
export function readFailure(
  host: FeatureHost,
  id: string,
): SavedFailure & { details: FailureDetails } {
  const entry = [...listFailureFiles(host)].find(
    ([path, directory]) => path.slice(directory.length + 1) === id + FAILURE_FILE_EXTENSION,
  );
  if (!entry) {
    throw new MockwrightError(
      `No failed test has the id "${id}". It may have passed since; list_failed_tests lists the remaining failures.`,
      'not-found',
    );
  }
  const failure = readSummary(...entry);
  if (!failure) throw createDamagedError(id);
  return { ...failure, details: readFailureDetails(failure) };
}

export function readFailureDetails({ path, summary }: SavedFailure): FailureDetails {
  const details = v.safeParse(detailsSchema, readLines(path)[1]);
  if (!details.success) throw createDamagedError(summary.id);
  return details.output as unknown as FailureDetails;
}

function createDamagedError(id: string): MockwrightError {
  return new MockwrightError(
    `The failed test "${id}" is damaged, or was saved by a newer version of mockwright. Run the test again.`,
  );
}

export function matchesSearch(
  { name, file }: Pick<FailureSummary, 'name' | 'file'>,
  search: string = '',
): boolean {
  return `${name}\n${file}`.toLowerCase().includes(search.toLowerCase());
}
