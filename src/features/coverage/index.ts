export { attachCoverage } from './attach.js';
export * as operations from './operations.js';
