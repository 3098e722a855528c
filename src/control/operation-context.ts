import type { ScenarioView } from '../core/stubs/scenario-view.js';
import type { FeatureHost } from './feature-host.js';

/** The first parameter of each operation. The controller supplies it. */
export interface OperationContext {
  readonly host: FeatureHost;
  /** The scenario that the operation reads or changes: the pinned one, or else the selected one. */
  readonly scenario: ScenarioView;
  /** Set for a controller from `pinScenario()`, whose journal is limited to that scenario. */
  readonly pinnedScenarioName: string | undefined;
}
