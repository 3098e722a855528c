import { defineLazyModule } from '../support/lazy-module.js';

export const loadInProcessTransports = defineLazyModule(
  () => require('./in-process.js') as typeof import('./in-process.js'),
);

export const loadCertificates = defineLazyModule(
  () => require('./http/certificate.js') as typeof import('./http/certificate.js'),
);
