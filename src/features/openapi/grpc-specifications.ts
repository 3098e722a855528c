import type { FeatureHost } from '../../control/feature-host.js';
import { loadGrpc } from '../grpc/attach.js';
import { listSchemaFiles } from '../grpc/schema-files.js';
import { Specification } from './specification.js';

/** The operations of one file in `<root>/grpc`. It says nothing about routes that are not gRPC. */
export class GrpcSpecification extends Specification {}

export function listGrpcSpecifications(
  host: Pick<FeatureHost, 'settings' | 'workspace'>,
): GrpcSpecification[] {
  if (listSchemaFiles(host.workspace).length === 0) return [];
  const unusedParts = { refRoot: '', links: undefined, basePath: undefined };
  return loadGrpc()
    .listApiDocuments(host)
    .map(
      ({ root, path, label }) =>
        new GrpcSpecification({ ...unusedParts, root, file: { path, label, text: '' } }),
    );
}
