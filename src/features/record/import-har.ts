import { dirname } from 'node:path';
import { readText } from '../../storage/files.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import type { RecordingRules } from '../../storage/settings/record-option.js';
import { MockwrightError } from '../../support/errors.js';
import { statSync } from '../../support/file-system.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import { formatQuotedList } from '../../support/text.js';
import { getPort } from '../../support/urls.js';
import type { Capture } from './capture.js';
import { isStaticAsset, readHarEntry } from './har-entry.js';
import { parseHar } from './har.js';
import type { HarEntry } from './har.js';
import type { ProgressCallback } from './progress.js';
import { RecordingWriter } from './recording-writer.js';
import { Recording } from './recording.js';
import { createRecordingSummary, formatTitledList, SkippedRequests } from './summary.js';
import type { RecordingSummary } from './summary.js';

export interface HarImportOptions extends RecordingRules {
  /** Host names to import, each with an optional port and `*` wildcards. Defaults to every host. */
  hosts?: readonly string[] | undefined;
  includeStatic?: boolean | undefined;
  dryRun?: boolean | undefined;
  progress?: ProgressCallback | undefined;
}

const OTHER_HOST_SKIP_REASON = 'as they went to another host';

export function importHar(
  file: string,
  directory: ScenarioDirectory,
  options: HarImportOptions,
): RecordingSummary & { hosts: string[] } {
  const { progress: onProgress } = options;
  const entries = parseHar(readHarFile(file), file);
  const recording = new Recording(options);
  const skippedRequests = new SkippedRequests();
  const hostByRequest = new Map<string, string>();
  const isHostIncluded = createHostFilter(options.hosts ?? []);
  const importEntry = (entry: HarEntry): string | undefined => {
    const url = parseHttpUrl(entry);
    if (!url) return 'as they are not HTTP';
    if (!options.includeStatic && isStaticAsset(entry, url))
      return 'as static assets (--include-static keeps them)';
    const capture = readHarEntry(entry, url, dirname(file));
    if (typeof capture === 'string') return isHostIncluded(url) ? capture : OTHER_HOST_SKIP_REASON;
    if (!isHostIncluded(url)) {
      recording.redactor.collectSecrets(capture);
      return OTHER_HOST_SKIP_REASON;
    }
    assertSingleHost(hostByRequest, capture, options.hosts);
    recording.add(capture);
    return undefined;
  };
  for (const [index, entry] of entries.entries()) {
    onProgress?.('Reading', index + 1, entries.length);
    const skipReason = importEntry(entry);
    const { method, url } = entry.request;
    if (skipReason)
      skippedRequests.add(skipReason, `${method} ${url.replace(/[?#,].*/s, '').slice(0, 200)}`);
  }
  const writer = new RecordingWriter(directory, options.dryRun);
  if (recording.captureCount === 0)
    throw createEmptyImportError(
      file,
      entries,
      createRecordingSummary(recording, writer, skippedRequests),
    );
  const recordedRequests = recording.toRecordedRequests((completedCount, totalCount) =>
    onProgress?.('Redacting', completedCount, totalCount),
  );
  writer.save(recordedRequests, (completedCount, totalCount) =>
    onProgress?.('Writing', completedCount, totalCount),
  );
  const hosts = [...new Set(hostByRequest.values())].sort();
  return { ...createRecordingSummary(recording, writer, skippedRequests), hosts };
}

function readHarFile(file: string): string {
  if (/\.(zip|gz)$/i.test(file)) {
    throw new MockwrightError(`${file} is an archive. Unpack it, and import the .har file in it.`);
  }
  if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > LIMITS.recordingBytes) {
    throw new MockwrightError(
      `${file} is over the limit of ${formatBytes(LIMITS.recordingBytes)}. Export a shorter session, or only the API's requests.`,
      'too-large',
    );
  }
  return readText(file, file);
}

function parseHttpUrl({ request }: HarEntry): URL | undefined {
  return /^https?:/i.test(request.url) && URL.canParse(request.url)
    ? new URL(request.url)
    : undefined;
}

function createHostFilter(hosts: readonly string[]): (url: URL) => boolean {
  const patternSources = hosts.map((host) =>
    RegExp.escape(host.replace(/^\w+:\/\/|\/.*/g, '')).replaceAll('\\*', '.*'),
  );
  const hostPattern = new RegExp(`^(${patternSources.join('|') || '.*'})$`, 'i');
  return (url) =>
    hostPattern.test(url.hostname) || hostPattern.test(`${url.hostname}:${getPort(url)}`);
}

/**
 * Throws if two hosts received the same request, unless `hosts` selects them explicitly. Recorded
 * mappings do not match on the host, so one host's response would be served for the other.
 */
function assertSingleHost(
  hostByRequest: Map<string, string>,
  { request, baseUrl }: Capture,
  hosts: readonly string[] = [],
): void {
  const key = `${request.method} ${request.url}`;
  const { host } = new URL(baseUrl);
  const previousHost = hostByRequest.get(key) ?? host;
  hostByRequest.set(key, host);
  if (previousHost === host || hosts.length > 0) return;
  throw new MockwrightError(
    `${previousHost} and ${host} both responded to the same ${request.method} request, and a scenario represents one server. Select one with --host, or pass both to merge them.`,
    'conflict',
  );
}

function createEmptyImportError(
  file: string,
  entries: readonly HarEntry[],
  { skipped }: RecordingSummary,
): MockwrightError {
  if (entries.length === 0)
    return new MockwrightError(`${file} has no entries, so there is nothing to import.`);
  const hosts = new Set(entries.flatMap((entry) => parseHttpUrl(entry)?.host ?? []));
  const reasons = Object.entries(skipped).map(([reason, { length }]) => `${length} ${reason}`);
  return new MockwrightError(
    [
      `${file} has nothing to import. Its hosts are: ${formatQuotedList([...hosts].slice(0, 30))}.`,
      ...formatTitledList('Skipped', reasons, 10),
    ].join('\n'),
  );
}
