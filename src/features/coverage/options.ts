import * as v from 'valibot';
import { parseRoute } from '../../core/mapping/parse-route.js';
import type { CoverageOption, CoverageThresholds } from '../../storage/settings/coverage-option.js';
import { assertOption } from '../../storage/settings/resolve.js';
import {
  createMustBeMessage,
  createStrictObjectSchema,
  rejectArrays,
} from '../../support/validation.js';

const percentageMessage = createMustBeMessage('a percentage from 0 to 100');
const countMessage = createMustBeMessage('a count of mappings, such as 0');
const percentageSchema = v.pipe(
  v.number(percentageMessage),
  v.minValue(0, percentageMessage),
  v.maxValue(100, percentageMessage),
);

export const THRESHOLD_SCHEMAS = {
  mapped: v.optional(percentageSchema),
  exercised: v.optional(percentageSchema),
  responses: v.optional(percentageSchema),
  drift: v.optional(
    v.pipe(v.number(countMessage), v.integer(countMessage), v.minValue(0, countMessage)),
  ),
};

const optionSchema = rejectArrays(
  createStrictObjectSchema({
    ...THRESHOLD_SCHEMAS,
    include: v.optional(
      v.pipe(v.array(v.string()), v.nonEmpty('must list at least one route or tag.')),
    ),
    ignore: v.optional(v.array(v.string())),
  }),
);

/** Whether an entry of `include` is a route such as `GET /orders`. Any other entry is a tag. */
export function isRouteEntry(entry: string): boolean {
  return /^([A-Z-]+|\*) +\/\S*$|^(get|put|post|delete|patch|head|options|any) +\/\S*$/.test(
    entry.trim(),
  );
}

export interface CoverageSettings {
  thresholds: CoverageThresholds;
  /** Routes and tags. `undefined` includes every operation. */
  include: readonly string[] | undefined;
  ignore: readonly string[];
  /** Set by a preset: the subdirectory of the run's data directory that this mock writes to. */
  slot: string | undefined;
}

/**
 * Adds `slot` to `option` as the property `$slot`, because a preset sends the options to workers as
 * JSON.
 */
export function withSlot(option: CoverageOption | undefined, slot: string): CoverageOption {
  return { ...(typeof option === 'object' && option), $slot: slot } as CoverageOption;
}

export function readCoverageOption(option: CoverageOption | undefined): CoverageSettings {
  if (option === undefined || typeof option === 'boolean')
    return { thresholds: {}, include: undefined, ignore: [], slot: undefined };
  const { $slot: slot, ...userOption } = { ...option } as typeof option & { $slot?: string };
  assertOption('coverage', optionSchema, slot === undefined ? option : userOption);
  const { include, ignore = [], ...thresholds } = userOption;
  for (const route of [...ignore, ...(include ?? []).filter(isRouteEntry)]) parseRoute(route);
  return { thresholds, include, ignore, slot };
}
