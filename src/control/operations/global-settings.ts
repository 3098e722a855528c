import type { SnapshotState } from '../../core/snapshot-state.js';
import type { DelayDistribution } from '../../formats/wiremock/types.js';
import type { EngineContext } from '../engine-context.js';
import type { FeatureHost } from '../feature-host.js';

/** These have no effect. They are stored so that a WireMock client reads back what it wrote. */
interface NoOpSettings {
  extended?: Record<string, unknown> | undefined;
  proxyPassThrough?: boolean | undefined;
}

/** WireMock's global settings. */
export interface GlobalSettings extends NoOpSettings {
  fixedDelay?: number | undefined;
  delayDistribution?: DelayDistribution | undefined;
}

function createNoOpSettingsState(host: FeatureHost): SnapshotState<NoOpSettings> {
  return host.registerSnapshotState<NoOpSettings>({ proxyPassThrough: true });
}

export function getGlobalSettings({ host, engine }: EngineContext): GlobalSettings {
  const { fixedDelayMilliseconds: fixedDelay, delayDistribution } = engine.globalDelays;
  return { fixedDelay, delayDistribution, ...host.getFeatureState(createNoOpSettingsState).value };
}

export function setGlobalSettings(
  { host, engine }: EngineContext,
  { fixedDelay, delayDistribution, ...noOpSettings }: GlobalSettings,
): void {
  engine.globalDelays = { fixedDelayMilliseconds: fixedDelay, delayDistribution };
  host.getFeatureState(createNoOpSettingsState).value = noOpSettings;
}
