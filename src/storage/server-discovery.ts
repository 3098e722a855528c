import { join, resolve } from 'node:path';
import { getRealTimestamp } from '../support/clock.js';
import { getErrorCode, getErrorMessage } from '../support/errors.js';
import { existsSync, readFileSync, realpathSync, rmSync } from '../support/file-system.js';
import { getGlobalState } from '../support/global-state.js';
import { createRandomId } from '../support/ids.js';
import { log } from '../support/log.js';
import { listVisibleEntries } from './files.js';
import { getRunDataDirectory } from './run-data-directory.js';
import { writeRunData } from './run-data.js';

/** Tells the stdio bridge how to reach a running `mockwright serve`. It contains no secret. */
export interface ServerDiscoveryRecord {
  /**
   * The real path. It identifies the project, since a copy of the project also copies this record.
   */
  root: string;
  mcpUrl: string;
  pid: number;
  runId: string;
  startedAt: number;
  tokenFile?: string | undefined;
  /** It belongs to `mcp --standalone`, and so has no traffic from an app that the user started. */
  isAgentMock?: boolean | undefined;
}

const RECORD_DIRECTORY = 'serve';

/** Returns an ID that distinguishes this process from a later one with the same PID or port. */
export function getRunId(): string {
  return getGlobalState('runId', createRandomId);
}

/**
 * Writes the record through which `mockwright mcp` finds this process. Returns a disposer that
 * deletes it.
 */
export function writeDiscoveryRecord(
  root: string,
  {
    mcpUrl,
    tokenFile,
    isAgentMock,
  }: Pick<ServerDiscoveryRecord, 'mcpUrl' | 'tokenFile' | 'isAgentMock'>,
): () => void {
  const record: ServerDiscoveryRecord = {
    root: realpathSync.native(root),
    mcpUrl,
    pid: process.pid,
    runId: getRunId(),
    startedAt: getRealTimestamp(),
    tokenFile: tokenFile && resolve(tokenFile),
    isAgentMock,
  };
  try {
    for (const [path, { pid }] of readDiscoveryRecords(root))
      if (!isProcessRunning(pid)) rmSync(path, { force: true });
    const name = `${RECORD_DIRECTORY}/${createRandomId()}.json`;
    const path = writeRunData(getRunDataDirectory(record.root), name, JSON.stringify(record));
    return () => rmSync(path, { force: true });
  } catch (error) {
    // A read-only project must still be served.
    log(
      'WARN',
      `"mockwright mcp" needs MOCKWRIGHT_API_PORT to find this mock. ${getErrorMessage(error)}`,
    );
    return () => {};
  }
}

/**
 * Returns the records for `root` whose process is still running: those of `serve` and `vite dev`
 * first, and then the newest first.
 */
export function findRunningServers(root: string): ServerDiscoveryRecord[] {
  return [...readDiscoveryRecords(root).values()]
    .filter(({ pid }) => isProcessRunning(pid))
    .toSorted(
      (left, right) =>
        Number(left.isAgentMock === true) - Number(right.isAgentMock === true) ||
        right.startedAt - left.startedAt,
    );
}

function readDiscoveryRecords(root: string): Map<string, ServerDiscoveryRecord> {
  const records = new Map<string, ServerDiscoveryRecord>();
  if (!existsSync(root)) return records;
  const realRoot = realpathSync.native(root);
  const directory = join(getRunDataDirectory(realRoot), RECORD_DIRECTORY);
  for (const { name } of listVisibleEntries(directory)) {
    const record = readDiscoveryRecord(join(directory, name));
    if (record?.root === realRoot) records.set(join(directory, name), record);
  }
  return records;
}

function readDiscoveryRecord(path: string): ServerDiscoveryRecord | undefined {
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as ServerDiscoveryRecord;
  } catch {
    // The process that owns the file has just deleted it, or is still writing it.
    return undefined;
  }
}

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return getErrorCode(error) === 'EPERM';
  }
}
