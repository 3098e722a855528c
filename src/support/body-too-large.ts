import { MockwrightError } from './errors.js';
import { formatBytes, LIMITS } from './limits.js';

export function createBodyTooLargeError(maxBytes: number = LIMITS.bodyBytes): MockwrightError {
  return new MockwrightError(
    `The request body is over the limit of ${formatBytes(maxBytes)}. Send a smaller one.`,
    'too-large',
  );
}
