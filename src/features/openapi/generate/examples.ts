import { URL } from 'node:url';
import { isMockwrightError } from '../../../support/errors.js';
import { maskText } from '../../../support/mask.js';
import { truncate } from '../../../support/text.js';
import { formatPath } from '../../../support/validation.js';
import { parseUrl } from '../external-reference-loader.js';
import type { ExternalReferenceLoader } from '../external-reference-loader.js';
import { assertNestingLimit } from '../parse.js';
import { findSchemaErrors, matchesSchema } from '../schema/schema-errors.js';
import type { Schema } from '../schema/schema.js';
import { toNode, toOptionalString } from '../specification.js';
import type { OpenapiNode, Specification } from '../specification.js';
import { generateBestEffortSample, generateSample } from './sample.js';

/** The dependencies and warning callbacks for generating one response. */
export interface GenerationContext {
  specification: Specification;
  loader: ExternalReferenceLoader;
  warn(message: string): void;
  /** Called with a warning when the generated value violates its schema but is served anyway. */
  onInvalid(message: string): void;
  /** Called with the placeholder text that replaces an `externalValue` that could not be loaded. */
  onPlaceholder(text: string): void;
}

/** `bytes` are sent unchanged; `value` must still be serialized for its media type. */
export type SelectedValue = { bytes: Buffer } | { value: unknown };

export function hasExample(owner: OpenapiNode): boolean {
  return owner['example'] !== undefined || Object.keys(toNode(owner['examples'])).length > 0;
}

/** Returns the Example Objects of `owner`, which is a media type or a header. */
function listExamples(specification: Specification, owner: OpenapiNode): OpenapiNode[] {
  const named = Object.values(toNode(owner['examples'])).map((example) =>
    specification.resolve(example),
  );
  return owner['example'] === undefined ? named : [{ value: owner['example'] }, ...named];
}

/**
 * Returns the first example that matches `schema`, else a repaired copy of the first example, else
 * a generated sample. `parseExample` returns the value to validate, or bytes if the example is
 * already serialized.
 */
export async function selectValue(
  context: GenerationContext,
  { owner, schema, subject }: { owner: OpenapiNode; schema: Schema; subject: string },
  parseExample: (example: unknown) => SelectedValue,
): Promise<SelectedValue | undefined> {
  const invalidExamples: unknown[] = [];
  for (const example of listExamples(context.specification, owner)) {
    const { dataValue, value = dataValue, serializedValue, externalValue } = example;
    if (typeof serializedValue === 'string') return { bytes: Buffer.from(serializedValue) };
    if (value === undefined) {
      if (toOptionalString(externalValue) === undefined) continue;
      return { bytes: await loadExternalValue(context, example, String(externalValue)) };
    }
    assertNestingLimit(value, `An example in ${context.specification.label}`);
    const selected = parseExample(value);
    if ('bytes' in selected || matchesSchema(selected.value, schema)) return selected;
    invalidExamples.push(selected.value);
  }
  const value = repairOrGenerateSample(context, schema, subject, invalidExamples[0]);
  return value === undefined ? undefined : { value };
}

function repairOrGenerateSample(
  context: GenerationContext,
  schema: Schema,
  subject: string,
  example: unknown,
): unknown {
  const validValue = generateSample(schema, example);
  if (validValue !== undefined) {
    if (example !== undefined)
      context.warn(
        `the example of ${subject} was repaired: ${describeFirstError(example, schema)}.`,
      );
    return validValue;
  }
  const bestEffortValue = example === undefined ? generateBestEffortSample(schema) : example;
  const reason =
    bestEffortValue === undefined ? '' : `: ${describeFirstError(bestEffortValue, schema)}`;
  context.onInvalid(
    `no value was found that matches the schema of ${subject}${reason}. Fix the schema, or add a valid example.`,
  );
  return bestEffortValue;
}

function describeFirstError(value: unknown, schema: Schema): string {
  const [error] = findSchemaErrors(value, schema);
  return error ? `${formatPath(error.path, '$')} must be ${truncate(error.expected, 120)}` : '';
}

async function loadExternalValue(
  context: GenerationContext,
  example: OpenapiNode,
  reference: string,
): Promise<Buffer> {
  const baseUrl = new URL(context.specification.getBaseUrl(example));
  const url = parseUrl(reference, baseUrl);
  let reason = 'it is not a URL';
  try {
    if (url && /^file:/i.test(reference)) reason = 'only http and https URLs are fetched';
    else if (url) return (await context.loader.load(url, baseUrl)).bytes;
  } catch (error) {
    if (!isMockwrightError(error)) throw error;
    reason = error.message;
  }
  // This text, including `reason`, is stored in the mapping and affects its digest.
  const placeholder = `mockwright could not fetch externalValue: ${maskText(reference)} (${reason})`;
  context.onPlaceholder(placeholder);
  return Buffer.from(placeholder);
}
