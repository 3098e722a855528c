import { join } from 'node:path';
import { existsSync, readFileSync, rmSync, writeFileSync } from '../../support/file-system.js';
import { FAULTS_DIRECTORY_VARIABLE } from './active-run.js';
import type { RunEvent, RunRequest } from './run-types.js';

/**
 * The runs that remain for one test file, and the log of those that have started. Both are files,
 * so they are reachable from Jest's sandbox and outlive a worker that exits. Only one worker uses a
 * queue at a time.
 */
export class RunQueue {
  readonly #requestsPath: string;
  readonly #eventsPath: string;

  constructor(fileKey: string, directory: string = process.env[FAULTS_DIRECTORY_VARIABLE] ?? '') {
    this.#requestsPath = join(directory, `${fileKey}.json`);
    this.#eventsPath = join(directory, `${fileKey}.jsonl`);
  }

  /** Replaces the queued requests, and clears the log. */
  reset(requests: readonly RunRequest[]): void {
    this.#writeRequests(requests);
    writeFileSync(this.#eventsPath, '');
  }

  listRequests(): RunRequest[] {
    if (!existsSync(this.#requestsPath)) return [];
    return JSON.parse(readFileSync(this.#requestsPath, 'utf8')) as RunRequest[];
  }

  /** Removes the first request, and logs that this process has started it. */
  claimRequest(): RunRequest | undefined {
    const [request, ...otherRequests] = this.listRequests();
    if (!request) return undefined;
    this.#writeRequests(otherRequests);
    this.appendEvent({ type: 'start', id: request.id, processId: process.pid });
    return request;
  }

  /** Makes the worker stop after its current run. The command queues the rest for a new worker. */
  discardRequests(): void {
    rmSync(this.#requestsPath, { force: true });
  }

  appendEvent(event: RunEvent): void {
    writeFileSync(this.#eventsPath, `${JSON.stringify(event)}\n`, { flag: 'a' });
  }

  /** Returns the events after the first `skippedCount`, without one that is partly written. */
  readEvents(skippedCount: number): RunEvent[] {
    const lines = readFileSync(this.#eventsPath, 'utf8').split('\n');
    return lines.slice(skippedCount, -1).map((line) => JSON.parse(line) as RunEvent);
  }

  #writeRequests(requests: readonly RunRequest[]): void {
    writeFileSync(this.#requestsPath, JSON.stringify(requests));
  }
}
