export { attachContractChecks, loadContract } from './attach.js';
export * as operations from './controller-operations.js';
