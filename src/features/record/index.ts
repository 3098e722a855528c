export { attachRecorder } from './attach-recorder.js';
export * as operations from './operations.js';
