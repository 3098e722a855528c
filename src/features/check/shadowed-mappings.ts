import type { Stub } from '../../core/stubs/stub.js';
import { findShadowedStubs } from './find-shadowed-stubs.js';
import { createStubFinding } from './finding.js';
import type { Finding } from './finding.js';

/** Returns a `never-wins` finding for each of `stubs` that a preceding stub shadows. */
export function findShadowedMappings(stubs: readonly Stub[]): Finding[] {
  return [...findShadowedStubs(stubs)].map(([shadowed, shadowing]) =>
    createStubFinding(shadowed, {
      rule: 'never-wins',
      field: [],
      message: describeShadowing(shadowed, shadowing),
    }),
  );
}

function describeShadowing(shadowed: Stub, shadowing: Stub): string {
  const reason =
    shadowing.priority < shadowed.priority ? `has priority ${shadowing.priority}` : 'loads later';
  return (
    `is never selected: ${shadowing.title} matches every request that it matches, and ${reason}. ` +
    `Give it a "priority" below ${shadowing.priority}, or delete it.`
  );
}
