import type { RecordingRules } from '../../storage/settings/record-option.js';
import { getRealTimestamp, startTimer, stopTimer } from '../../support/clock.js';
import { getErrorMessage } from '../../support/errors.js';
import { log } from '../../support/log.js';
import type { Capture } from './capture.js';
import type { CaptureSink } from './recorder.js';
import type { RecordingWriter } from './recording-writer.js';
import { Recording } from './recording.js';
import { ResponseConflictDetector } from './response-conflict-detector.js';
import { createRecordingSummary, SkippedRequests } from './summary.js';
import type { RecordingSummary } from './summary.js';

/** Up to this many captures, each is written to disk before the client receives the response. */
const MAX_SYNC_SAVE_CAPTURES = 30;
/** A save processes every capture, so the next is delayed by this multiple of its duration. */
const SAVE_DELAY_FACTOR = 10;

/** Saves captures incrementally, so that a killed process loses only the most recent ones. */
export class DirectoryCaptureSink implements CaptureSink {
  readonly #recording: Recording;
  readonly #writer: RecordingWriter;
  readonly #skippedRequests = new SkippedRequests();
  readonly #conflictDetector = new ResponseConflictDetector();
  #savedCaptureCount = 0;
  #saveDelayMilliseconds = 0;
  #saveTimer: NodeJS.Timeout | undefined;

  constructor(writer: RecordingWriter, rules: RecordingRules) {
    this.#writer = writer;
    this.#recording = new Recording(rules);
  }

  add(capture: Capture, order: number): void {
    const { redactor } = this.#recording;
    this.#conflictDetector.warnOnConflict(
      redactor.redactKnownSecrets(this.#recording.add(capture, order)),
    );
    if (this.#recording.captureCount <= MAX_SYNC_SAVE_CAPTURES) this.save();
    else
      this.#saveTimer ??= startTimer(
        () => this.#saveInBackground(),
        this.#saveDelayMilliseconds,
      ).unref();
  }

  startTest(): void {
    this.#conflictDetector.startTest();
  }

  skip(reason: string, requestLine: string): void {
    this.#skippedRequests.add(reason, requestLine);
  }

  save(): void {
    stopTimer(this.#saveTimer);
    this.#saveTimer = undefined;
    if (this.#savedCaptureCount === this.#recording.captureCount) return;
    const startTime = getRealTimestamp();
    this.#writer.save(this.#recording.toRecordedRequests());
    this.#savedCaptureCount = this.#recording.captureCount;
    this.#saveDelayMilliseconds = (getRealTimestamp() - startTime) * SAVE_DELAY_FACTOR;
  }

  /** Saves any pending captures and returns the summary. */
  finish(): RecordingSummary {
    this.save();
    return createRecordingSummary(this.#recording, this.#writer, this.#skippedRequests);
  }

  /** Only logs a failure: `finish` retries the save, and throws if it fails again. */
  #saveInBackground(): void {
    try {
      this.save();
    } catch (error) {
      log('WARN', getErrorMessage(error));
    }
  }
}
