export { describeResources } from './active-resources.js';
export * as operations from './operations.js';
export { loadResourceFiles } from './resource-files.js';
