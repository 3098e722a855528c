import { join } from 'node:path';
import type { FeatureHost } from '../../control/feature-host.js';
import { isDirectory } from '../../storage/files.js';
import { defineLazyModule } from '../../support/lazy-module.js';

export const MESSAGE_DIRECTORY_NAME = 'message-mappings';

export const loadMessages = defineLazyModule(
  () => require('./index.js') as typeof import('./index.js'),
);

/** Every mock runs this. The first message mapping, handshake or operation loads the feature. */
export function attachMessages(host: FeatureHost): void {
  host.setUpgradeResolver((...args) => loadMessages().resolveUpgrade(host, ...args));
  let hasFoundDirectory = false;
  host.scenarios.addFileLoader((scenario) => {
    const { directory } = scenario;
    hasFoundDirectory ||= !!directory && isDirectory(join(directory.path, MESSAGE_DIRECTORY_NAME));
    return hasFoundDirectory
      ? loadMessages().getMessageState(host).stubs.loadFiles(scenario)
      : { changedFileLabels: [], errors: [] };
  });
}
