import { getRealTimestamp } from '../../../support/clock.js';
import type { BatchRequest, FileErrors } from '../driver-protocol.js';
import { RunQueue } from '../run-queue.js';
import type { RunRequest, RunResult } from '../run-types.js';

/** A worker is replaced after this many runs, so that what they leak stays bounded. */
const MAX_RUNS_PER_WORKER = 200;
const POLL_INTERVAL_MILLISECONDS = 200;

export interface Driver {
  runBatch(request: BatchRequest): Promise<FileErrors>;
}

export interface Progress {
  phase: string;
  completedCount: number;
  totalCount: number;
}

export interface Job {
  fileKey: string;
  request: Omit<RunRequest, 'id'>;
  /** The run must be the first in its worker. */
  needsNewWorker?: boolean;
  /** The worker is ended if the run takes longer, as it does in a synchronous infinite loop. */
  timeoutMilliseconds?: number;
}

export interface JobResult {
  /** Absent if the file failed to load, or the worker exited. */
  run: RunResult | undefined;
  fileError: string | undefined;
  wasFirstInWorker: boolean;
}

interface FileBatch {
  queue: RunQueue;
  /** The indexes of the queued jobs, which are also their request IDs. */
  jobIndexes: number[];
  eventCount: number;
  runsByIndex: Map<number, RunResult | undefined>;
  activeRun?: { processId: number; deadline: number } | undefined;
}

/** Distributes jobs over the runner's workers. The jobs of one file run in order. */
export class RunScheduler implements Disposable {
  readonly #driver: Driver;
  readonly #queueDirectory: string;
  readonly #onProgress: (progress: Progress) => void;
  #pollTimer: NodeJS.Timeout | undefined;
  #batches: FileBatch[] = [];

  constructor(driver: Driver, queueDirectory: string, onProgress: (progress: Progress) => void) {
    this.#driver = driver;
    this.#queueDirectory = queueDirectory;
    this.#onProgress = onProgress;
  }

  /** Returns one result for each of `jobs`, in the same order. */
  async runJobs(phase: string, jobs: readonly Job[]): Promise<JobResult[]> {
    const results = new Map<number, JobResult>();
    while (results.size < jobs.length) {
      const batches = this.#queueBatches(jobs, results);
      const poll = (): void => {
        for (const batch of batches.values()) readEvents(batch, jobs);
        const runs = [...batches.values()].flatMap(({ runsByIndex }) => [...runsByIndex.values()]);
        const completedCount = results.size + runs.filter(Boolean).length;
        this.#onProgress({ phase, completedCount, totalCount: jobs.length });
      };
      poll();
      this.#pollTimer = setInterval(poll, POLL_INTERVAL_MILLISECONDS);
      const fileErrors = await this.#driver.runBatch({
        fileKeys: [...batches.keys()],
        needsNewWorkers: jobs.some(({ request }) => request.testIndex !== undefined),
      });
      clearInterval(this.#pollTimer);
      poll();
      for (const [fileKey, { jobIndexes, runsByIndex }] of batches) {
        // If no run started, the next attempt would fail in the same way.
        for (const index of runsByIndex.size > 0 ? runsByIndex.keys() : jobIndexes) {
          results.set(index, {
            run: runsByIndex.get(index),
            fileError: fileErrors[fileKey],
            wasFirstInWorker: index === jobIndexes[0],
          });
        }
      }
    }
    return jobs.map((_job, index) => results.get(index) as JobResult);
  }

  /** Makes each worker stop after its current run. */
  [Symbol.dispose](): void {
    clearInterval(this.#pollTimer);
    for (const { queue } of this.#batches) queue.discardRequests();
  }

  /** Queues, for each file, the remaining jobs that one worker can run. */
  #queueBatches(jobs: readonly Job[], results: Map<number, JobResult>): Map<string, FileBatch> {
    const remainingJobs = jobs.entries().filter(([index]) => !results.has(index));
    const batches = new Map<string, FileBatch>();
    for (const [fileKey, entries] of Map.groupBy(remainingJobs, ([, job]) => job.fileKey)) {
      const queuedEntries = entries
        .filter(([, job], position) => position === 0 || !job.needsNewWorker)
        .slice(0, MAX_RUNS_PER_WORKER);
      const queue = new RunQueue(fileKey, this.#queueDirectory);
      queue.reset(queuedEntries.map(([id, { request }]) => ({ ...request, id })));
      const jobIndexes = queuedEntries.map(([index]) => index);
      batches.set(fileKey, { queue, jobIndexes, eventCount: 0, runsByIndex: new Map() });
    }
    this.#batches = [...batches.values()];
    return batches;
  }
}

/** Applies the new events of `batch`, and ends its worker if the active run is past its deadline. */
function readEvents(batch: FileBatch, jobs: readonly Job[]): void {
  if (batch.eventCount === batch.jobIndexes.length * 2) return;
  for (const event of batch.queue.readEvents(batch.eventCount)) {
    batch.eventCount++;
    batch.runsByIndex.set(event.id, event.type === 'finish' ? event.result : undefined);
    const deadline = getRealTimestamp() + (jobs[event.id]?.timeoutMilliseconds ?? Infinity);
    batch.activeRun = event.type === 'start' ? { processId: event.processId, deadline } : undefined;
  }
  const { activeRun } = batch;
  if (!activeRun) return;
  const isOverdue = getRealTimestamp() > activeRun.deadline;
  if (isOverdue) batch.queue.discardRequests();
  // Signal 0 only tests for the process. The ID of one that has exited may be reused.
  if (!sendSignal(activeRun.processId, isOverdue ? 'SIGKILL' : 0) || isOverdue)
    batch.activeRun = undefined;
}

/** Returns false if the process has exited. */
function sendSignal(processId: number, signal: 'SIGKILL' | 0): boolean {
  try {
    return process.kill(processId, signal);
  } catch {
    return false;
  }
}
