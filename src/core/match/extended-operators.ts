// The operators that need a parser or a library. `compileValuePattern` loads this module on demand.
export { createDateMatcher } from './operators/date.js';
export { createEqualToXmlMatcher } from './operators/equal-to-xml.js';
export { createJsonPathMatcher } from './operators/json-path.js';
export { createJsonSchemaMatcher } from './operators/json-schema.js';
export { createXPathMatcher } from './operators/xpath.js';
