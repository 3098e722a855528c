import { isMockwrightError } from '../../support/errors.js';
import type { FieldPath } from '../../support/validation.js';
import type { ValueMatcher } from './request-matcher.js';

/**
 * A pattern error that WireMock tolerates. `mockwright check` reports it, but the mapping loads.
 */
export interface PatternDiagnostic {
  rule: 'ignored-field' | 'never-matches';
  field: FieldPath;
  message: string;
}

let activeDiagnostics: PatternDiagnostic[] | undefined;

/** Returns true during `collectDiagnostics`, when an operator must not defer its compilation. */
export function isCollectingDiagnostics(): boolean {
  return activeDiagnostics !== undefined;
}

export function reportIgnoredField(field: FieldPath, message: string): void {
  activeDiagnostics?.push({ rule: 'ignored-field', field, message });
}

/**
 * Returns the diagnostics that are reported while `compile` runs. `compile` must be synchronous.
 */
export function collectDiagnostics(compile: () => unknown): PatternDiagnostic[] {
  const diagnostics: PatternDiagnostic[] = (activeDiagnostics = []);
  try {
    compile();
    return diagnostics;
  } finally {
    activeDiagnostics = undefined;
  }
}

/**
 * Returns the result of `compile`. If that throws a `MockwrightError`, returns a matcher that
 * rejects every value and has the error message in its `expected` text.
 */
export function compileOrNeverMatch(
  fieldPath: FieldPath,
  compile: () => ValueMatcher,
): ValueMatcher {
  try {
    return compile();
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    return createNeverMatcher(fieldPath, error.message);
  }
}

export function createNeverMatcher(field: FieldPath, reason: string): ValueMatcher {
  activeDiagnostics?.push({ rule: 'never-matches', field, message: `can never match. ${reason}` });
  return { expected: `nothing can match. ${reason}`, test: () => false };
}
