/**
 * The category of an error. The admin API maps it to an HTTP status, and the CLI to an exit code.
 */
export type ErrorCode = 'invalid' | 'not-found' | 'conflict' | 'too-large' | 'unsupported';

/** A user-facing error: its message is safe to display and contains no host path. */
export class MockwrightError extends Error {
  override readonly name: string = 'MockwrightError';
  /** Private, because test runners print an error's enumerable properties below its message. */
  readonly #code: ErrorCode;

  constructor(message: string, code: ErrorCode = 'invalid', options?: ErrorOptions) {
    super(message, options);
    this.#code = code;
  }

  get code(): ErrorCode {
    return this.#code;
  }
}

export interface FilePosition {
  /** The path as messages display it. */
  file: string;
  /** 1-based, as is `column`. */
  line?: number | undefined;
  column?: number | undefined;
}

/** An error in the content of a file. Its message is `file:line:column: detail`. */
export class FileContentError extends MockwrightError {
  readonly #position: FilePosition;
  readonly #detail: string;

  constructor(position: FilePosition, detail: string, code?: ErrorCode, options?: ErrorOptions) {
    const prefix = [position.file, position.line, position.column].filter(Boolean).join(':');
    super(`${prefix}: ${detail}`, code, options);
    this.#position = position;
    this.#detail = detail;
  }

  get position(): FilePosition {
    return this.#position;
  }

  get detail(): string {
    return this.#detail;
  }
}

/** Compares names, because `jest.resetModules()` can load the class twice. */
export function isMockwrightError(error: unknown): error is MockwrightError {
  return (error as Error | undefined)?.name === 'MockwrightError';
}

/** Avoids `instanceof Error`, which is false for Node's errors inside Jest's sandbox. */
export function getErrorMessage(error: unknown): string {
  const message = (error as Error | undefined)?.message;
  return typeof message === 'string' ? message : String(error);
}

export function getErrorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/**
 * Returns `undefined` if `callback` throws a `MockwrightError`, which must be reported elsewhere.
 * Rethrows any other error.
 */
export function catchMockwrightError<Result>(callback: () => Result): Result | undefined {
  try {
    return callback();
  } catch (error) {
    if (isMockwrightError(error)) return undefined;
    throw error;
  }
}

/**
 * Whether `error` comes from a failed system call, and so does not indicate a bug in mockwright.
 */
export function isSystemError(error: unknown): boolean {
  return (error as NodeJS.ErrnoException | undefined)?.syscall !== undefined;
}
