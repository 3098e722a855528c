import * as v from 'valibot';
import { MockwrightError } from '../../../support/errors.js';
import { maskText } from '../../../support/mask.js';
import { formatPath } from '../../../support/validation.js';
import { idSchema as uuidSchema } from '../records.js';
import { MAX_FINGERPRINT_HASHES, MAX_NAME_CHARACTERS, MAX_PATH_CHARACTERS } from './protocol.js';
import type { ClientFrame, OverlayAction } from './protocol.js';

const MAX_ERRORS = 10;
const MAX_DETAIL_CHARACTERS = 500;

/**
 * Creates a schema that truncates a string to `maxLength`, and replaces control and bidirectional
 * formatting characters with spaces.
 */
function createLineSchema(
  maxLength: number,
  sanitizeText: (text: string) => string = String,
): v.GenericSchema<string> {
  return v.pipe(
    v.string(),
    v.transform((text) =>
      sanitizeText(text.slice(0, 4 * maxLength))
        .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' ')
        .trim()
        .slice(0, maxLength),
    ),
  );
}

/** Masks the fragment separately, so that a masked query value does not extend into it. */
function maskPath(path: string): string {
  return path.split('#').map(maskText).join('#');
}

const detailSchema = createLineSchema(MAX_DETAIL_CHARACTERS, maskText);
const nameSchema = v.optional(createLineSchema(MAX_NAME_CHARACTERS));
const idSchema = v.pipe(v.string(), v.maxLength(80));
const messageIdSchema = v.optional(v.pipe(uuidSchema, v.toLowerCase()));
const fractionSchema = v.pipe(v.number(), v.minValue(0), v.maxValue(1));
const countSchema = v.pipe(v.number(), v.minValue(0), v.maxValue(1e9));
/**
 * Other visitors open the path as a link, so it must not start with `//` or `/\`, which would name
 * another host.
 */
const pathSchema = v.pipe(createLineSchema(MAX_PATH_CHARACTERS, maskPath), v.regex(/^\/(?![/\\])/));
/** Omits the query, because every page that a visitor opens is broadcast to the others. */
const presencePathSchema = v.pipe(
  pathSchema,
  v.transform((path) => path.replace(/\?[^#]*/g, '')),
);

const errorFields = {
  kind: v.picklist(['error', 'rejection', 'console', 'network']),
  message: detailSchema,
  source: v.optional(detailSchema),
  line: v.optional(countSchema),
  path: pathSchema,
};

export const frameSchema: v.GenericSchema<ClientFrame> = v.variant('type', [
  v.object({ type: v.literal('hello'), name: nameSchema, path: presencePathSchema }),
  v.object({ type: v.literal('error'), error: v.object(errorFields) }),
]);

const commentReferenceFields = { name: nameSchema, commentId: idSchema };

export const actionSchema: v.GenericSchema<unknown, OverlayAction> = v.variant('type', [
  v.object({
    type: v.literal('comment'),
    id: messageIdSchema,
    name: nameSchema,
    text: v.string(),
    path: pathSchema,
    title: v.optional(createLineSchema(200)),
    label: v.optional(createLineSchema(200)),
    anchor: v.optional(createLineSchema(2 * MAX_DETAIL_CHARACTERS)),
    fingerprint: v.optional(
      v.object({
        selector: createLineSchema(MAX_DETAIL_CHARACTERS),
        depth: countSchema,
        index: countSchema,
        count: countSchema,
        hashes: v.pipe(v.array(v.number()), v.maxLength(MAX_FINGERPRINT_HASHES)),
        textHash: v.optional(v.number()),
      }),
    ),
    offset: v.optional(v.object({ x: fractionSchema, y: fractionSchema })),
    environment: v.optional(
      v.object({
        browser: createLineSchema(40),
        os: createLineSchema(40),
        viewport: createLineSchema(20),
        dpr: countSchema,
        language: createLineSchema(40),
      }),
    ),
    errors: v.optional(
      v.pipe(
        v.array(v.unknown()),
        v.transform((errors) => errors.slice(-MAX_ERRORS)),
        v.array(v.object({ ...errorFields, secondsAgo: countSchema })),
      ),
    ),
    screenshot: v.optional(v.string()),
  }),
  v.object({
    type: v.literal('reply'),
    id: messageIdSchema,
    ...commentReferenceFields,
    text: v.string(),
  }),
  v.object({ type: v.literal('resolve'), ...commentReferenceFields, resolved: v.boolean() }),
  v.object({
    type: v.literal('edit'),
    ...commentReferenceFields,
    replyId: v.optional(idSchema),
    text: v.string(),
  }),
  v.object({ type: v.literal('delete'), ...commentReferenceFields, replyId: v.optional(idSchema) }),
]);

/** Parses `bytes` as JSON and validates it. Drops the fields that `schema` does not declare. */
export function parseInput<Input>(schema: v.GenericSchema<unknown, Input>, bytes: Buffer): Input {
  const jsonSchema = v.pipe(v.string(), v.parseJson(), schema);
  const result = v.safeParse(jsonSchema, bytes.toString(), { abortEarly: true });
  if (result.success) return result.output;
  const keys = result.issues[0].path?.map(({ key }) => key as string) ?? [];
  throw new MockwrightError(`The message has an invalid ${formatPath(keys) || 'format'}.`);
}
