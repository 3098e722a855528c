import * as v from 'valibot';
import { defineStringArgument } from '../arguments.js';

export const shareArgument = defineStringArgument(
  'The id of the share, or its name in any letter case.',
);
export const commentIdArgument = defineStringArgument(
  'The id of the comment, as returned by get_feedback.',
);

export function clamp(value: number, min: number, max: number): number {
  return Math.min(Math.max(value, min), max);
}

export function defineBooleanArgument(
  description: string,
): v.GenericSchema<boolean | undefined, boolean> {
  return v.optional(v.pipe(v.boolean(), v.description(description)), true);
}
