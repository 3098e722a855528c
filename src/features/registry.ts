import type { FeatureModuleLoaders } from '../control/controller.js';
import type { FeatureHost } from '../control/feature-host.js';
import { defineLazyModule } from '../support/lazy-module.js';
import { watchTests } from './authoring/watch-tests.js';
import { attachGrpc, loadGrpc } from './grpc/attach.js';
import { attachResourceFiles, loadResources } from './resources/attach.js';
import { attachMessages, loadMessages } from './messages/attach.js';
import { getFaultRunSlot } from './faults/active-run.js';

// The entry of each feature, which is a lazy chunk. A mock loads only the features that it uses.
export const loadOpenapi = defineLazyModule(
  () => require('./openapi/index.js') as typeof import('./openapi/index.js'),
);
export const loadCoverage = defineLazyModule(
  () => require('./coverage/index.js') as typeof import('./coverage/index.js'),
);
export const loadRecord = defineLazyModule(
  () => require('./record/index.js') as typeof import('./record/index.js'),
);
export const loadAuthoring = defineLazyModule(
  () => require('./authoring/index.js') as typeof import('./authoring/index.js'),
);
export const loadShare = defineLazyModule(
  () => require('./share/index.js') as typeof import('./share/index.js'),
);
export const loadInspection = defineLazyModule(
  () => require('./inspection/index.js') as typeof import('./inspection/index.js'),
);

declare module '../control/controller.js' {
  interface FeatureModules {
    openapi: ReturnType<typeof loadOpenapi>['operations'];
    coverage: ReturnType<typeof loadCoverage>['operations'];
    record: ReturnType<typeof loadRecord>['operations'];
    authoring: ReturnType<typeof loadAuthoring>['operations'];
    resources: ReturnType<typeof loadResources>['operations'];
    messages: ReturnType<typeof loadMessages>['operations'];
    grpc: ReturnType<typeof loadGrpc>['operations'];
    share: ReturnType<typeof loadShare>['operations'];
    inspection: ReturnType<typeof loadInspection>['operations'];
  }
}

/** The operations that each feature adds to `MockController`. */
export const FEATURE_OPERATIONS: FeatureModuleLoaders = {
  openapi: () => loadOpenapi().operations,
  coverage: () => loadCoverage().operations,
  record: () => loadRecord().operations,
  authoring: () => loadAuthoring().operations,
  resources: () => loadResources().operations,
  messages: () => loadMessages().operations,
  grpc: () => loadGrpc().operations,
  share: () => loadShare().operations,
  inspection: () => loadInspection().operations,
};

/** Lets each feature that the settings enable register its listeners and its state. */
export async function attachFeatures(host: FeatureHost): Promise<void> {
  const { runMode, openapi, coverage, record } = host.settings;
  const hasGrpcSchema = attachGrpc(host);
  const hasDocuments =
    openapi === undefined ? host.workspace?.hasOpenapiDirectory() === true : openapi !== false;
  if (hasDocuments) await loadOpenapi().attachContractChecks(host);
  attachResourceFiles(host);
  // A faults run saves no coverage, failures or recordings.
  const faultRun = getFaultRunSlot().run;
  if (faultRun) await faultRun.attachMock(host, hasDocuments);
  else if (hasDocuments || hasGrpcSchema || coverage !== undefined)
    await loadCoverage().attachCoverage(host);
  if (record !== undefined && !faultRun) loadRecord().attachRecorder(host);
  attachMessages(host);
  if (runMode === 'test' && !faultRun) watchTests(host, loadAuthoring);
}
