import { isMockwrightError } from '../../support/errors.js';
import { isFieldError } from '../../support/validation.js';
import { loadGrpc } from '../grpc/attach.js';
import { listSchemaFiles } from '../grpc/schema-files.js';
import { createErrorFinding, createFileFinding, createStubFinding } from './finding.js';
import type { Finding } from './finding.js';
import type { RootScanResult } from './scan-root.js';

/** Returns a finding for an invalid file in `<root>/grpc`, or for each mapping that contradicts it. */
export function findGrpcViolations(scanResult: RootScanResult): Finding[] {
  try {
    return [...findMisplacedFiles(scanResult), ...findInvalidMappings(scanResult)];
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    return [createErrorFinding(`${scanResult.workspace.label}/grpc`, error)];
  }
}

function* findInvalidMappings({ host, scenarios }: RootScanResult): Generator<Finding> {
  if (listSchemaFiles(host.workspace).length === 0) return;
  const { getSchema, validateMapping } = loadGrpc();
  const schema = getSchema(host);
  for (const stub of scenarios.flatMap((scenario) => scenario.listLoadedStubs())) {
    try {
      validateMapping(schema, stub.mapping);
    } catch (error) {
      if (!isFieldError(error)) throw error;
      yield createStubFinding(stub, {
        rule: 'contract',
        field: error.path,
        message: error.message,
      });
    }
  }
}

function findMisplacedFiles({ workspace, scenarios }: RootScanResult): Finding[] {
  return scenarios
    .flatMap(({ directory }) =>
      directory && directory.path !== workspace.root
        ? listSchemaFiles({ root: directory.path, label: directory.label })
        : [],
    )
    .map(({ label }) =>
      createFileFinding(
        'ignored-file',
        label,
        `All scenarios use the schema in ${workspace.label}/grpc. Move the file there.`,
      ),
    );
}
