import type { FeatureHost } from '../../control/feature-host.js';
import { describeSource } from '../../core/mapping/mapping-source.js';
import type { SnapshotState } from '../../core/snapshot-state.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { Stub } from '../../core/stubs/stub.js';
import { escapeControlCharacters, formatCount } from '../../support/text.js';
import type { OperationIndex } from '../openapi/operation-index.js';
import type { Resource } from './resource.js';

/** A resource with the stubs that serve its routes. */
export interface ServedResource {
  resource: Resource;
  stubs: readonly Stub[];
}

export interface FileResource extends ServedResource {
  /** The inputs that `resource` was built from. It is rebuilt when one of them changes. */
  text: string;
  operations: OperationIndex | undefined;
}

interface ResourceRegistry {
  /** From `stubResource()`, newest first. */
  testResources: SnapshotState<readonly ServedResource[]>;
  /** By scenario name, and then by file name. */
  fileResources: Map<string, Map<string, FileResource>>;
}

export function createResourceRegistry(host: FeatureHost): ResourceRegistry {
  return {
    testResources: host.registerSnapshotState<readonly ServedResource[]>([]),
    fileResources: new Map(),
  };
}

/** Returns the resources that `scenario` serves, in order of precedence. */
export function listActiveResources(host: FeatureHost, scenario: ScenarioView): Resource[] {
  const { testResources, fileResources } = host.getFeatureState(createResourceRegistry);
  const servedResources = [
    // The admin API can delete a test's stubs.
    ...testResources.value.filter(({ stubs }) => stubs.some((stub) => host.stubs.isTestStub(stub))),
    ...scenario.inheritanceChain.flatMap(({ name }) => [
      ...(fileResources.get(name)?.values() ?? []),
    ]),
  ];
  const resourcesByShape = new Map<string, Resource>();
  for (const { resource } of servedResources)
    resourcesByShape.getOrInsert(resource.routeKey, resource);
  return [...resourcesByShape.values()];
}

export function describeResources(host: FeatureHost): string[] {
  return listActiveResources(host, host.scenarios.selected).map(({ url, definition, origin }) =>
    escapeControlCharacters(
      `Resource ${url}  ${formatCount(definition.seed.length, 'item')} from ${describeSource(origin.source)}`,
    ),
  );
}
