import type { MockOptionsByName } from '../../src/testing/preset-options.js';
import { startPresetMocks } from '../../src/testing/runner-api.js';

/** Jest awaits a function that one of its `setupFiles` exports. No hook can be added this early. */
export default function startMocks(): Promise<void> {
  return startPresetMocks(
    JSON.parse(Reflect.get(globalThis, 'mockwright') as string) as MockOptionsByName,
  );
}
