import { defineLazyModule } from '../support/lazy-module.js';

export const loadAdminApi = defineLazyModule(
  () => require('./admin/create-admin-route.js') as typeof import('./admin/create-admin-route.js'),
);

export const loadMcp = defineLazyModule(
  () => require('./mcp/index.js') as typeof import('./mcp/index.js'),
);

export const loadInspector = defineLazyModule(
  () => require('./inspector/route.js') as typeof import('./inspector/route.js'),
);
