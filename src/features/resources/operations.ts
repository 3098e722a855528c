import type { OperationContext } from '../../control/operation-context.js';
import { describeSource } from '../../core/mapping/mapping-source.js';
import { describeCallSite } from '../../support/call-site.js';
import type { CallSite } from '../../support/call-site.js';
import { MockwrightError } from '../../support/errors.js';
import { formatQuotedList, suggestNearestName } from '../../support/text.js';
import { formatPath } from '../../support/validation.js';
import { createResourceRegistry, listActiveResources } from './active-resources.js';
import { parseCallDefinition } from './definition.js';
import { toPlainJson } from './json-values.js';
import { Resource, withOrigin } from './resource.js';
import type { ResourceOrigin } from './resource.js';
import { createResourceStubs } from './routes.js';
import type { ResourceItem, ResourceOptions } from './types.js';

export interface ResourceRecord {
  /** The template of the collection's path, with the document's base path. */
  path: string;
  idField: string;
  /** For example, `GET /orders/{id}`. */
  routes: string[];
  /** The file, or the line of the `stubResource()` call. */
  sourceLabel: string;
  itemCount: number;
}

type PathParameters = Readonly<Record<string, string | number>>;

/** Adds a resource for the current test, and returns the ID that `listTestItems` takes. */
export function addResource(
  { host }: OperationContext,
  path: string,
  options: ResourceOptions,
  callSite: CallSite,
): number {
  const origin: ResourceOrigin = {
    source: { kind: 'code', callSite },
    locateError: ({ path: field, message }) =>
      new MockwrightError(
        `stubResource() at ${describeCallSite(callSite)}: ${formatPath(field) || 'the options'} ${message}`,
      ),
  };
  const definition = withOrigin(origin, () => parseCallDefinition(path, options));
  const resource = new Resource(host, definition, origin);
  // An invalid seed throws at the call.
  resource.getCollection();
  const stubs = createResourceStubs(host, resource);
  for (const stub of stubs) host.stubs.putInMemory('test', stub);
  const { testResources } = host.getFeatureState(createResourceRegistry);
  testResources.value = [{ resource, stubs }, ...testResources.value];
  return stubs[0]?.order as number;
}

/** Returns the items of the resource `resourceId` from `addResource`. Nothing is masked. */
export function listTestItems(
  { host }: OperationContext,
  resourceId: number,
  parameters?: PathParameters,
): ResourceItem[] {
  const { testResources } = host.getFeatureState(createResourceRegistry);
  const served = testResources.value.find(({ stubs }) => stubs[0]?.order === resourceId);
  if (served) return copyItems(served.resource, parameters);
  throw new MockwrightError(
    'This resource no longer exists, because the mock was reset after stubResource() was called. To share a resource between tests, call stubResource() in beforeAll.',
    'not-found',
  );
}

/** Returns the resources that the scenario serves, in order of precedence. */
export function listResources({ host, scenario }: OperationContext): ResourceRecord[] {
  return listActiveResources(host, scenario).map((resource) => {
    const { idField, routes } = resource.model;
    return {
      path: resource.url,
      idField,
      routes: routes.map(({ method, pathTemplate }) => `${method} ${pathTemplate}`),
      sourceLabel: describeSource(resource.origin.source),
      itemCount: resource.getTable().listRows([]).length,
    };
  });
}

/** Returns a range of the items of the resource with `path`, oldest first. Nothing is masked. */
export function listItems(
  { host, scenario }: OperationContext,
  path: string,
  { offset = 0, limit = Infinity }: { offset?: number; limit?: number } = {},
): ResourceItem[] {
  const resources = listActiveResources(host, scenario);
  const resource = resources.find(({ url }) => url === path);
  if (resource) return copyItems(resource, {}, offset, offset + limit);
  const paths = resources.map(({ url }) => url);
  throw new MockwrightError(
    `The scenario "${scenario.name}" has no resource with the path "${path}".${suggestNearestName(path, paths)} Its resources are: ${formatQuotedList(paths)}.`,
    'not-found',
  );
}

/** Restores the seed of every resource, or with a pinned scenario of those that it serves. */
export function restoreSeeds({ host, scenario, pinnedScenarioName }: OperationContext): void {
  for (const target of pinnedScenarioName === undefined ? host.scenarios.listLoaded() : [scenario])
    for (const resource of listActiveResources(host, target)) resource.restoreSeed();
}

function copyItems(
  resource: Resource,
  parameters: PathParameters = {},
  start?: number,
  end?: number,
): ResourceItem[] {
  const { template, variables } = resource.model.path;
  const names = variables.map(({ name }) => name);
  const unknownName = Object.keys(parameters).find((name) => !names.includes(name));
  if (unknownName !== undefined) {
    throw new MockwrightError(
      `listItems(): ${template} has no parameter "${unknownName}". Its parameters are: ${formatQuotedList(names)}.`,
    );
  }
  const parentKey = names.map((name) => parameters[name]?.toString());
  const rows = resource.getTable().listRows(parentKey).slice(start, end);
  return toPlainJson(rows.map(({ item }) => item));
}
