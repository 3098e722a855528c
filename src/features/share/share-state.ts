import type { FeatureHost } from '../../control/feature-host.js';
import { MockwrightError } from '../../support/errors.js';
import type { SharePolicy } from './policy.js';
import { ShareManager } from './share-manager.js';

function createShareState(): { shares?: ShareManager } {
  return {};
}

/** Only the command line calls this, since a person must choose `policy`. */
export function enableShares(host: FeatureHost, policy: SharePolicy): void {
  const shares = new ShareManager(host, policy);
  host.getFeatureState(createShareState).shares = shares;
  host.onStop(() => shares.close());
}

export function requireShares(host: FeatureHost): ShareManager {
  const { shares } = host.getFeatureState(createShareState);
  if (shares) return shares;
  throw new MockwrightError(
    'Shares are disabled. The user enables them with "mockwright serve --shares local", and lists any other provider in that flag.',
  );
}
