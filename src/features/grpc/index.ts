export { listApiDocuments } from './api-documents.js';
export { attachSchema } from './attach-schema.js';
export { findCallHandler } from './find-call-handler.js';
export * as operations from './operations.js';
export { getSchema } from './schema-state.js';
export { validateMapping } from './validate-mapping.js';
