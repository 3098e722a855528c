import { parseMappingJson } from '../../storage/mapping-file.js';
import { MockwrightError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { isNestedDeeperThan } from '../../support/objects.js';
import { parseYaml } from './parse-yaml.js';

/** Parses `text` as JSON or YAML. `label` is the file name for error messages. */
export function parseDocument(text: string, label: string): unknown {
  if (!/\S/.test(text))
    throw new MockwrightError(`${label} is empty. Add content to it, or delete it.`);
  const isYaml = /\.ya?ml$/i.test(label) || !/^\s*[{[]/.test(text);
  if (isYaml && !/\.json$/i.test(label)) {
    return parseYaml(text, label);
  }
  try {
    return JSON.parse(text);
  } catch {
    // The slower parser accepts comments, and reports the line of a syntax error.
    return parseMappingJson(text, label);
  }
}

/**
 * Throws if `value` exceeds `LIMITS.nestingDepth`, to protect recursive traversals. Callers pass
 * only the part they traverse, because most of a document is never read.
 */
export function assertNestingLimit(value: unknown, subject: string): void {
  if (typeof value !== 'object' || !isNestedDeeperThan(value, LIMITS.nestingDepth)) return;
  throw new MockwrightError(
    `${subject} may nest ${LIMITS.nestingDepth} levels at most.`,
    'too-large',
  );
}
