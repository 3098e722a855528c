export * as operations from './operations.js';
