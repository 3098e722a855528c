import { mapValues } from '../support/objects.js';
import { createSubscribe } from './controller-events.js';
import type { Subscribe } from './controller-events.js';
import type { EngineContext } from './engine-context.js';
import * as assertions from './operations/assertions.js';
import * as bodyFiles from './operations/body-files.js';
import * as globalSettings from './operations/global-settings.js';
import * as journal from './operations/journal.js';
import * as lifecycle from './operations/lifecycle.js';
import * as mappingCommands from './operations/mapping-commands.js';
import * as mappingQueries from './operations/mapping-queries.js';
import * as scenarios from './operations/scenarios.js';
import * as testStubs from './operations/test-stubs.js';
import * as verification from './operations/verification.js';
import type { MockRuntime } from './runtime.js';

const CORE_MODULES = {
  assertions,
  bodyFiles,
  globalSettings,
  journal,
  lifecycle,
  mappings: { ...mappingQueries, ...mappingCommands },
  scenarios,
  testStubs,
  verification,
};

/** The operation modules of features, by group name. `src/features/registry.ts` declares them. */
export interface FeatureModules {}

export type FeatureModuleLoaders = { [Group in keyof FeatureModules]: () => FeatureModules[Group] };

type OperationModules = typeof CORE_MODULES & FeatureModules;

/** The functions of `Module`, without their first parameter. */
type BoundOperations<Module> = {
  [Name in keyof Module]: Module[Name] extends (context: never, ...args: infer Args) => infer Result
    ? (...args: Args) => Result
    : never;
};

/**
 * The commands, queries and events of one mock, as in `controller.mappings.createMapping(input)`.
 * Arguments, results and events survive `structuredClone`. The exceptions are an `AbortSignal` and
 * the code that a test supplies: `where`, `reply(fn)` and a runner's asymmetric matchers.
 */
export type MockController = {
  readonly [Group in keyof OperationModules]: BoundOperations<OperationModules[Group]>;
} & {
  readonly subscribe: Subscribe;
  /** Returns a controller that acts on the scenario `name`, whichever scenario is selected. */
  pinScenario(name: string): MockController;
};

export function createController(
  runtime: MockRuntime,
  featureLoaders: FeatureModuleLoaders,
  pinnedScenarioName?: string,
): MockController {
  const { engine } = runtime;
  const context: EngineContext = {
    host: runtime,
    engine,
    pinnedScenarioName,
    get scenario() {
      return engine.resolveScenario(pinnedScenarioName);
    },
  };
  const controller = {
    subscribe: createSubscribe(engine),
    pinScenario: (name: string) => createController(runtime, featureLoaders, name),
  };
  const loaders = { ...mapValues(CORE_MODULES, (module) => () => module), ...featureLoaders };
  for (const [group, loadModule] of Object.entries<() => object>(loaders)) {
    let operations: object | undefined;
    Object.defineProperty(controller, group, {
      get: () => (operations ??= bindOperations(loadModule(), context)),
    });
  }
  return controller as MockController;
}

function bindOperations(module: object, context: EngineContext): object {
  const operations = module as Record<string, (context: EngineContext) => unknown>;
  return mapValues(operations, (operation) => operation.bind(undefined, context));
}
