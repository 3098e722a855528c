import { dirname, isAbsolute, normalize, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { getCallSites } from 'node:util';
import type { CallSite } from '../../../support/call-site.js';
import { getErrorMessage } from '../../../support/errors.js';
import { maskAndTruncate } from '../../../support/mask.js';
import type { ErrorRecord, StackFrame } from '../run-types.js';

const FRAME_PATTERN = /^\s+at (async )?(?:[^(\n]* \()?(.+?)(?:\?[^:]*)?:(\d+):(\d+)\)?$/;
const TEST_CODE_PATTERN =
  /(^|[\\/])(__tests__|__mocks__|tests?|specs?|e2e|test-utils)[\\/]|[.-](test|spec|setup)\.\w+$/;
const MAX_MESSAGE_CHARACTERS = 200;
/** This package's `dist`, which is outside `node_modules` if the package is linked. */
const PACKAGE_DIRECTORY = dirname(dirname(fileURLToPath(import.meta.url)));

export interface AsyncStack extends CallSite {
  /** The number of frames that have a position and precede the first async one. */
  syncFrameCount?: number;
}

/** Captures the stack above `callee`. V8 formats it only when it is first read. */
export function captureStack(callee: (...args: never[]) => unknown, frameCount: number): CallSite {
  const { stackTraceLimit } = Error;
  const site: CallSite = {};
  Error.stackTraceLimit = frameCount;
  Error.captureStackTrace(site, callee);
  Error.stackTraceLimit = stackTraceLimit;
  return site;
}

/**
 * As `captureStack`, where `callee` is the direct caller, and also counts the synchronous frames.
 * Jest's source map support omits the word `async` when it formats a frame.
 */
export function captureAsyncStack(
  callee: (...args: never[]) => unknown,
  frameCount: number,
): AsyncStack {
  const ownFrameCount = 2;
  const callSites = getCallSites(frameCount + ownFrameCount, { sourceMap: false });
  const syncFrameCount = callSites.length - ownFrameCount;
  return Object.assign(captureStack(callee, frameCount), { syncFrameCount });
}

export function listUserFrames(frames: readonly StackFrame[]): StackFrame[] {
  return frames.filter(({ origin }) => origin !== 'library');
}

/** Parses stack traces, and classifies each frame as app, test or library code. */
export class StackParser {
  readonly #testFile: string;
  readonly #rootDirectory: string;

  constructor(testFile: string, rootDirectory: string) {
    this.#testFile = normalize(testFile);
    this.#rootDirectory = rootDirectory;
  }

  /** Omits the frames that have no position, such as `Promise.then (<anonymous>)`. */
  parseFrames({ stack, syncFrameCount = Infinity }: AsyncStack): StackFrame[] {
    return String(stack)
      .split('\n')
      .flatMap((line) => this.parseFrame(line) ?? [])
      .map((frame, index) => (index < syncFrameCount ? frame : { ...frame, isAsync: true }));
  }

  parseFrame(text: string): StackFrame | undefined {
    const [, asyncPrefix, source, line, column] = FRAME_PATTERN.exec(text) ?? [];
    if (!source) return undefined;
    const file = source.startsWith('file:') ? fileURLToPath(source) : normalize(source);
    return {
      file,
      line: Number(line),
      column: Number(column),
      isAsync: asyncPrefix !== undefined,
      origin: this.#getOrigin(file),
    };
  }

  toErrorRecord(error: unknown): ErrorRecord {
    const { name, stack } = Object(error) as Partial<Error>;
    const [firstLine = ''] = getErrorMessage(error).split('\n');
    return {
      name: typeof name === 'string' ? name : 'Error',
      message: maskAndTruncate(firstLine, MAX_MESSAGE_CHARACTERS),
      frames: this.parseFrames({ stack }),
    };
  }

  #getOrigin(file: string): StackFrame['origin'] {
    if (file === this.#testFile) return 'test';
    if (!isAbsolute(file) || /[\\/]node_modules[\\/]/.test(file)) return 'library';
    if (file.startsWith(PACKAGE_DIRECTORY)) return 'library';
    return TEST_CODE_PATTERN.test(relative(this.#rootDirectory, file)) ? 'test' : 'app';
  }
}
