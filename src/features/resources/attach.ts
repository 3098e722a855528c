import { join } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import type { Stub } from '../../core/stubs/stub.js';
import { isDirectory } from '../../storage/files.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import { log } from '../../support/log.js';
import { escapeControlCharacters } from '../../support/text.js';
import type { OperationIndex } from '../openapi/operation-index.js';

// This file is in the core chunk. The rest of the feature loads with the first resource.

export const loadResources = defineLazyModule(
  () => require('./index.js') as typeof import('./index.js'),
);

interface Attachment {
  /** The active OpenAPI operations. `stubResource()` is synchronous, so it cannot load them. */
  operations?: OperationIndex;
  hasLoadedFiles?: boolean;
}

export function createAttachment(): Attachment {
  return {};
}

/** Makes resources follow `operations`, and rebuilds those that were loaded from files. */
export function setResourceOperations(host: FeatureHost, operations: OperationIndex): void {
  const attachment = host.getFeatureState(createAttachment);
  attachment.operations = operations;
  if (!attachment.hasLoadedFiles) return;
  for (const scenario of host.scenarios.listLoaded())
    for (const error of loadResources().loadResourceFiles(host, scenario).errors)
      log('WARN', escapeControlCharacters(`${error} The previous resource keeps serving.`));
}

/** Serves the `resources/` directory of each scenario that is loaded, now or later. */
export function attachResourceFiles(host: FeatureHost, operations?: OperationIndex): void {
  const attachment = host.getFeatureState(createAttachment);
  attachment.operations ??= operations;
  host.scenarios.addFileLoader((scenario) => {
    const { directory } = scenario;
    attachment.hasLoadedFiles ||= !!directory && isDirectory(join(directory.path, 'resources'));
    return attachment.hasLoadedFiles
      ? loadResources().loadResourceFiles(host, scenario)
      : { changedFileLabels: [], errors: [] };
  });
}

export function isResourceStub({ source, mapping }: Stub): boolean {
  return source.kind !== 'file' && mapping.metadata?.['resource'] !== undefined;
}

/** Returns one line for each resource of the selected scenario, for the output of `serve`. */
export function describeServedResources(host: FeatureHost): string[] {
  return host.getFeatureState(createAttachment).hasLoadedFiles
    ? loadResources().describeResources(host)
    : [];
}
