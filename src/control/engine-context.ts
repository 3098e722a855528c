import type { Engine } from '../core/engine/engine.js';
import type { Scenario } from '../core/engine/scenario.js';
import type { OperationContext } from './operation-context.js';
import type { MockRuntime } from './runtime.js';

/** The context of the operations in `src/control`, which alone may use the engine. */
export interface EngineContext extends OperationContext {
  readonly host: MockRuntime;
  readonly engine: Engine;
  readonly scenario: Scenario;
}
