// The entry point of the lazily loaded module that renders templates.
export * from './stream-template.js';
export { compileFieldTemplate, createModelBuilder } from './template/field-template.js';
export { createTemplatedResponder } from './template/templated-response.js';
export { withWebhooks } from './webhook.js';
