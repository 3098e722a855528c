import * as v from 'valibot';
import { isRecord } from '../../support/objects.js';

type ObjectSchema =
  | v.StrictObjectSchema<v.ObjectEntries, v.ErrorMessage<v.StrictObjectIssue>>
  | v.LooseObjectSchema<v.ObjectEntries, undefined>;

/**
 * Returns a faster equivalent of `fullSchema`. Valibot visits every entry of an object schema, but
 * a mapping sets only a few of dozens. So each distinct list of input fields gets a cached schema
 * with only those fields and `requiredFields`.
 */
export function createPresentFieldsSchema(
  fullSchema: ObjectSchema,
  requiredFields: readonly string[] = [],
): v.GenericSchema {
  const schemasByFields = new Map<string, v.GenericSchema>();
  return v.lazy((input) => {
    if (!isRecord(input)) return fullSchema;
    const inputFields = Object.keys(input);
    const cacheKey = inputFields.join();
    if (!schemasByFields.has(cacheKey)) {
      if (!inputFields.every((field) => Object.hasOwn(fullSchema.entries, field)))
        return fullSchema;
      schemasByFields.set(
        cacheKey,
        v.pick(fullSchema, [...inputFields, ...requiredFields] as [string]),
      );
    }
    return schemasByFields.get(cacheKey) as v.GenericSchema;
  });
}
