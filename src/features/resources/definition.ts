import * as v from 'valibot';
import { normalizeOrigin } from '../../core/mapping/parse-route.js';
import { getErrorMessage } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { isNestedDeeperThan, isRecord } from '../../support/objects.js';
import {
  assertShape,
  createMustBeMessage,
  createStrictObjectSchema,
  FieldError,
  rejectArrays,
} from '../../support/validation.js';
import { isItemObject, parseItemJson } from './json-values.js';
import type { ResourceItem, ResourceOptions } from './types.js';

/** The validated options of one resource, from a test or a file. */
export interface ResourceDefinition extends Omit<ResourceOptions, 'seed'> {
  /** The origin that preceded the path. `undefined` matches every origin. */
  apiOrigin: string | undefined;
  path: string;
  seed: readonly ResourceItem[];
}

const OPTION_SCHEMAS = {
  seed: v.optional(
    v.pipe(
      v.custom<unknown[]>(Array.isArray, createMustBeMessage('an array of objects')),
      v.check(
        (seed) => seed.length <= LIMITS.resourceItems,
        `has more than the limit of ${LIMITS.resourceItems} items.`,
      ),
    ),
  ),
  idField: v.optional(v.pipe(v.string(), v.nonEmpty('must not be empty.'))),
  pageSize: v.optional(
    v.pipe(v.number(), v.integer(), v.minValue(1, createMustBeMessage('at least 1'))),
  ),
  newestFirst: v.optional(v.boolean()),
  contract: v.optional(v.boolean()),
};
const optionsSchema = rejectArrays(createStrictObjectSchema(OPTION_SCHEMAS));
const fileSchema = rejectArrays(
  createStrictObjectSchema({
    path: v.string(),
    ...OPTION_SCHEMAS,
    $schema: v.optional(v.string()),
  }),
);

/** Validates the parsed content of a resource file. Throws a `FieldError`. */
export function parseFileDefinition(value: unknown): ResourceDefinition {
  if (!isRecord(value))
    throw new FieldError([], 'must be an object, such as { "path": "/orders", "seed": [] }.');
  assertShape(fileSchema, value);
  return toDefinition(value['path'], value, (value['seed'] ?? []) as unknown[]);
}

/** Validates and copies the arguments of `stubResource()`. Throws a `FieldError`. */
export function parseCallDefinition(path: unknown, options: ResourceOptions): ResourceDefinition {
  assertShape(optionsSchema, options);
  return toDefinition(path, options, copySeed(options.seed ?? []));
}

function copySeed(seed: readonly unknown[]): unknown[] {
  try {
    return parseItemJson(JSON.stringify(seed)) as unknown[];
  } catch (error) {
    throw new FieldError(['seed'], `must be JSON data. ${getErrorMessage(error)}`);
  }
}

function toDefinition(
  url: unknown,
  options: ResourceOptions,
  seed: readonly unknown[],
): ResourceDefinition {
  const [originText = ''] = /^https?:\/\/[^/]+/i.exec(String(url)) ?? [];
  const apiOrigin = normalizeOrigin(originText);
  const path = apiOrigin ? String(url).slice(originText.length) : url;
  assertCollectionPath(path);
  const invalidIndex = seed.findIndex((item) => !isItemObject(item));
  if (invalidIndex >= 0) throw new FieldError(['seed', invalidIndex], 'must be an object.');
  if (isNestedDeeperThan(seed, LIMITS.nestingDepth))
    throw new FieldError(['seed'], `may nest ${LIMITS.nestingDepth} levels at most.`);
  return { ...options, apiOrigin, path, seed: seed as ResourceItem[] };
}

function assertCollectionPath(path: unknown): asserts path is string {
  const createError = (hint: string): FieldError =>
    new FieldError(
      ['path'],
      `must be the path of a collection, such as "/orders" or "/users/{userId}/orders", but is ${JSON.stringify(path)}. ${hint}`,
    );
  if (typeof path !== 'string' || !/^\/[^\s?#*]+$/.test(path) || path.includes('//'))
    throw createError('It starts with "/" or an origin, and has no method, query or wildcard.');
  if (/\/:\w/.test(path)) throw createError('Write each parameter in braces.');
  if (/\}\/?$/.test(path)) throw createError('Remove the final parameter, which is the ID.');
  if (path.split('/').some((segment) => /[{}]/.test(segment) && !/^\{[^{}]+\}$/.test(segment)))
    throw createError('A parameter must be a complete segment.');
}
