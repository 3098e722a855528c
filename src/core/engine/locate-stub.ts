import { MockwrightError } from '../../support/errors.js';
import type { Stub } from '../stubs/stub.js';
import type { Engine } from './engine.js';
import type { Scenario } from './scenario.js';

/** An engine, and the scenario that an operation reads or changes. */
export interface ScenarioScope {
  readonly engine: Engine;
  readonly scenario: Scenario;
}

export interface LocatedStub {
  stub: Stub;
  /** Absent for a test's stub. */
  owner: Scenario | undefined;
}

export function locateStub(
  { engine, scenario }: ScenarioScope,
  id: string,
): LocatedStub | undefined {
  const testStub = engine.testStubs.getById(id);
  if (testStub) return { stub: testStub, owner: undefined };
  for (const owner of scenario.inheritanceChain) {
    const stub = owner.getOwnStub(id);
    if (stub) return { stub, owner };
  }
  return undefined;
}

export function requireStub(scope: ScenarioScope, id: string): LocatedStub {
  const located = locateStub(scope, id);
  if (located) return located;
  throw new MockwrightError(
    `The scenario "${scope.scenario.name}" has no mapping with the id "${id}".`,
    'not-found',
  );
}

/** Throws for an inherited stub, since a change to it would affect other scenarios. */
export function requireOwnStub(scope: ScenarioScope, id: string): LocatedStub {
  const located = requireStub(scope, id);
  const { owner } = located;
  if (!owner || owner === scope.scenario) return located;
  throw new MockwrightError(
    `The scenario "${scope.scenario.name}" inherits this mapping from "${owner.name}". ` +
      `Select "${owner.name}" to change it there, or create a mapping here, which takes precedence.`,
    'conflict',
  );
}
