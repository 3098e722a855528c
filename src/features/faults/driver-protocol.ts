import { createStableId } from '../../support/ids.js';

// The driver is a child process of the command. It keeps one Vitest or Jest instance alive, and
// runs a batch of test files on request.

export interface TestFile {
  /** From `getFileKey`. */
  key: string;
  /** Absolute. */
  path: string;
}

export interface BatchRequest {
  fileKeys: string[];
  /** Whether each file needs a new worker. If false, each file has one queued run. */
  needsNewWorkers: boolean;
}

/** The error of each file that failed outside its tests, by file key. */
export type FileErrors = Record<string, string>;

export type DriverMessage = { files: TestFile[] } | { fileErrors: FileErrors };

/** Several projects of a runner may run one file. */
export function getFileKey(projectId: string, path: string): string {
  return createStableId(`${projectId}\n${path}`);
}

/** Reports `files` to the command, and calls `runBatch` for each request until it disconnects. */
export function serveBatches(
  files: TestFile[],
  runBatch: (request: BatchRequest) => Promise<FileErrors>,
): Promise<void> {
  const sendMessage = (message: DriverMessage): void => {
    if (process.connected) process.send?.(message);
  };
  return new Promise((resolve, reject) => {
    if (!process.connected) return resolve();
    process.once('disconnect', resolve);
    process.on('message', (request: BatchRequest) => {
      runBatch(request).then((fileErrors) => sendMessage({ fileErrors }), reject);
    });
    sendMessage({ files });
  });
}
