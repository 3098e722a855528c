import type { FeatureHost } from '../../control/feature-host.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { hasGrpcHeaders } from '../../formats/grpc.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import { listSchemaFiles } from './schema-files.js';

// This file is in the core chunk. It loads the feature for a root with schema files, or on a call.

export const loadGrpc = defineLazyModule(
  () => require('./index.js') as typeof import('./index.js'),
);

/**
 * Returns whether the root has schema files. Throws if one is invalid, or a mapping of a loaded
 * scenario contradicts it.
 */
export function attachGrpc(host: FeatureHost): boolean {
  if (listSchemaFiles(host.workspace).length > 0) {
    loadGrpc().attachSchema(host);
    return true;
  }
  const isCall = (request: MockRequest): boolean =>
    request.method === 'POST' && hasGrpcHeaders(request.rawHeaders);
  host.setProtocolAdapter({
    findHandler: (request) =>
      isCall(request) ? loadGrpc().findCallHandler(host, request) : undefined,
  });
  return false;
}
