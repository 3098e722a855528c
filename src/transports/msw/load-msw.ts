import { getErrorCode, getErrorMessage, MockwrightError } from '../../support/errors.js';

const JEST_SETUP_HINT =
  'Jest cannot load MSW, which is an ES module. Run Jest with NODE_OPTIONS=--experimental-vm-modules. ' +
  'The option "intercept" needs neither MSW nor this flag.';

const JSDOM_SETUP_HINT =
  "MSW needs the Fetch and Streams APIs, which Jest's jsdom environment hides. " +
  "Install jest-fixed-jsdom and set testEnvironment: 'jest-fixed-jsdom'.";

function describeLoadError(error: unknown): string {
  const message = getErrorMessage(error);
  if (getErrorCode(error) === 'MODULE_NOT_FOUND' && message.startsWith("Cannot find module 'msw'"))
    return 'mockwright/msw needs MSW 3. Install it with: npm install --save-dev msw';
  if (process.env['JEST_WORKER_ID'] === undefined) return `MSW failed to load: ${message}`;
  return typeof ReadableStream === 'function'
    ? JEST_SETUP_HINT
    : `${JSDOM_SETUP_HINT}\n\n${JEST_SETUP_HINT}`;
}

export function loadMsw(): typeof import('msw') {
  try {
    return require('msw') as typeof import('msw');
  } catch (cause) {
    throw new MockwrightError(describeLoadError(cause), 'unsupported', { cause });
  }
}
