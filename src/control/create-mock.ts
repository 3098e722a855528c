import type { Settings } from '../storage/settings/definitions.js';
import type { Workspace } from '../storage/workspace.js';
import { createController } from './controller.js';
import type { FeatureModuleLoaders, MockController } from './controller.js';
import type { FeatureHost } from './feature-host.js';
import { MockRuntime } from './runtime.js';

export interface ControlledMock {
  readonly controller: MockController;
  readonly host: FeatureHost;
}

/** Loads the mappings, and opens no socket. */
export function createControlledMock(
  settings: Settings,
  featureLoaders: FeatureModuleLoaders,
): ControlledMock {
  const runtime = new MockRuntime(settings);
  return { controller: createController(runtime, featureLoaders), host: runtime };
}

/** For a command that runs one feature on the files of a root, and needs no controller. */
export function createFeatureHost(settings: Settings, workspace?: Workspace): FeatureHost {
  return new MockRuntime(settings, workspace);
}
