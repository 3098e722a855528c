// What the runner adapters of `mockwright faults` use. It is an entry of the build.

export { getFaultRunSlot } from './active-run.js';
export { getFileKey, serveBatches } from './driver-protocol.js';
export { RunQueue } from './run-queue.js';
export { captureGlobalState } from './worker/global-state.js';
export { RunRecorder } from './worker/run-recorder.js';
