import { defineLazyModule } from '../../support/lazy-module.js';

export const loadTemplating = defineLazyModule(
  () => require('./templating.js') as typeof import('./templating.js'),
);
