import { join } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import { loadOpenapi } from '../../features/registry.js';
import { listFiles } from '../../storage/files.js';
import type { Workspace } from '../../storage/workspace.js';
import { startTimer, stopTimer } from '../../support/clock.js';
import { getErrorMessage } from '../../support/errors.js';
import { statSync } from '../../support/file-system.js';
import { log } from '../../support/log.js';
import { escapeControlCharacters } from '../../support/text.js';

const POLL_INTERVAL_MILLISECONDS = 500;

/** The result changes when a file in `<root>/openapi/` or the `--openapi` file changes. */
function computeFingerprint(
  { settings: { openapi } }: FeatureHost,
  { openapiPath, label }: Workspace,
): string {
  try {
    const paths = listFiles(openapiPath, label).map((name) => join(openapiPath, name));
    if (typeof openapi === 'string') paths.push(openapi);
    return paths
      .map((path) => `${path} ${statSync(path, { throwIfNoEntry: false })?.ctimeMs}`)
      .join();
  } catch (error) {
    return getErrorMessage(error);
  }
}

async function reloadDocuments(host: FeatureHost): Promise<void> {
  try {
    await loadOpenapi().loadContract(host);
    log('INFO', 'Reloaded the OpenAPI documents.');
  } catch (error) {
    log(
      'WARN',
      escapeControlCharacters(`${getErrorMessage(error)} The contract checks stay as they were.`),
    );
  }
}

/** Reloads the OpenAPI documents when they change, and returns a disposer. */
export function watchDocuments(host: FeatureHost, workspace: Workspace): () => void {
  let previousFingerprint = computeFingerprint(host, workspace);
  let reloadQueue = Promise.resolve();
  const pollDocuments = (): void => {
    timer = startTimer(pollDocuments, POLL_INTERVAL_MILLISECONDS);
    const fingerprint = computeFingerprint(host, workspace);
    if (fingerprint !== previousFingerprint)
      reloadQueue = reloadQueue.then(() => reloadDocuments(host));
    previousFingerprint = fingerprint;
  };
  let timer = startTimer(pollDocuments, POLL_INTERVAL_MILLISECONDS);
  return () => stopTimer(timer);
}
