import { defineLazyModule } from '../support/lazy-module.js';

// Both modules import jsonc-parser, which reading a valid JSON file does not need.

export const loadJsonTree = defineLazyModule(
  () => require('../formats/json/json-tree.js') as typeof import('../formats/json/json-tree.js'),
);

export const loadMappingEdit = defineLazyModule(
  () => require('./mapping-edit.js') as typeof import('./mapping-edit.js'),
);
