import { CORE_SCHEMA, load, mergeTag } from 'js-yaml';
import type { YAMLException } from 'js-yaml';
import { FileContentError, getErrorMessage } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';

/** The core schema parses `2024-05-01` and `no` as strings, not as a date and a boolean. */
const YAML_OPTIONS = {
  schema: CORE_SCHEMA.withTags(mergeTag),
  maxDepth: LIMITS.nestingDepth,
  maxTotalMergeKeys: LIMITS.yamlMergedKeys,
};

export function parseYaml(text: string, label: string): unknown {
  const value = loadYamlOrThrow(text, label);
  if (/[\s[,]\*\S/.test(text)) assertAliasExpansionLimit(value, text.length, label);
  return value;
}

function loadYamlOrThrow(text: string, label: string): unknown {
  try {
    return load(text, YAML_OPTIONS);
  } catch (error) {
    const { reason, mark } = error as Partial<YAMLException>;
    const position = { file: label, line: mark && mark.line + 1, column: mark && mark.column + 1 };
    throw new FileContentError(
      position,
      `this is not valid YAML: ${reason ?? getErrorMessage(error)}.`,
    );
  }
}

/**
 * Throws if aliases expand beyond the limit. An alias shares its value, so a small file can expand
 * to gigabytes or be cyclic.
 */
function assertAliasExpansionLimit(document: unknown, textLength: number, label: string): void {
  const sizes = new Map<object, number>();
  const measureSize = (value: unknown, depth: number): number => {
    if (typeof value === 'string') return value.length + 1;
    if (typeof value !== 'object' || value === null) return 1;
    if (depth > LIMITS.nestingDepth) return Infinity;
    const cachedSize = sizes.get(value);
    if (cachedSize !== undefined) return cachedSize;
    sizes.set(value, Infinity);
    let size = 1;
    for (const [key, child] of Object.entries(value))
      size += key.length + measureSize(child, depth + 1);
    sizes.set(value, size);
    return size;
  };
  if (measureSize(document, 0) <= 2 * textLength + LIMITS.yamlAliasCharacters) return;
  throw new FileContentError(
    { file: label },
    `its YAML aliases refer to themselves, or add more than ${LIMITS.yamlAliasCharacters} characters. Use $ref for shared values.`,
    'too-large',
  );
}
