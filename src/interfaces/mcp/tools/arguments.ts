import * as v from 'valibot';
import { createMustBeMessage } from '../../../support/validation.js';

export function defineStringArgument(description: string): v.GenericSchema<string> {
  return v.pipe(v.string(), v.nonEmpty('must not be empty'), v.description(description));
}

export function defineIntegerArgument(min: number, description: string): v.GenericSchema<number> {
  return v.pipe(
    v.number(),
    v.integer(),
    v.minValue(min, createMustBeMessage(`at least ${min}`)),
    v.description(description),
  );
}

export const mappingIdArgument = defineStringArgument(
  'The id of the mapping, as returned by list_mappings.',
);
