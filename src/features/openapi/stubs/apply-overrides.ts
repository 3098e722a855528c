import { isRecord } from '../../../support/objects.js';
import { generateSample } from '../generate/sample.js';
import { matchesSchema } from '../schema/schema-errors.js';
import type { Schema } from '../schema/schema.js';

/**
 * Deep-merges `overrides` into `example`. If `overrides` adds a partial object or selects another
 * branch of a `oneOf`, the sampler completes it. No value of `overrides` is changed, even if it
 * violates `schema`.
 */
export function applyOverrides(example: unknown, overrides: unknown, schema: Schema): unknown {
  const merged = mergeValues(example, overrides);
  if (matchesSchema(merged, schema)) return merged;
  // Each candidate has less of `example`, whose fields can make the sampler select its branch.
  const shallowMerged =
    isRecord(example) && isRecord(overrides) ? [{ ...example, ...overrides }] : [];
  for (const partialValue of [merged, ...shallowMerged, overrides]) {
    const completed = mergeValues(generateSample(schema, partialValue), overrides);
    if (matchesSchema(completed, schema)) return completed;
  }
  return merged;
}

/** An array has the length of `overrides`, and an item beyond `base` is merged into its first. */
function mergeValues(base: unknown, overrides: unknown): unknown {
  if (Array.isArray(overrides) && Array.isArray(base))
    return overrides.map((item, index) => mergeValues(base[index] ?? base[0], item));
  if (!isRecord(overrides) || !isRecord(base)) return overrides;
  const mergedEntries = Object.entries(overrides).map(([name, value]) => [
    name,
    mergeValues(Object.hasOwn(base, name) ? base[name] : undefined, value),
  ]);
  return { ...base, ...Object.fromEntries(mergedEntries) };
}
