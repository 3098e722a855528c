import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../../helpers/temp-directory.js';
import { createTestMock } from './support.js';

const EXAMPLES_DIRECTORY = join(REPOSITORY, 'node_modules/@readme/oas-examples');
const FILES = readdirSync(EXAMPLES_DIRECTORY, { recursive: true, encoding: 'utf8' })
  .map((name) => name.replaceAll('\\', '/'))
  .filter((name) => /^\d.*\.(json|yaml)$/.test(name));

/**
 * One has an infinitely recursive required property; the other has `oneOf` branches that accept the
 * same values.
 */
const UNSATISFIABLE = /(circular-request-bodies|readme-legacy)\./;
/** One has only webhooks and the other only a title, so `percent` is `null`. */
const WITHOUT_OPERATIONS = /\b(webhooks|title)\.\w+$/;

/**
 * A JSON reviver that removes `nullable` from a schema without `type`, which Ajv cannot compile.
 */
function dropUntypedNullable(this: any, key: string, value: unknown) {
  return key === 'nullable' && !this.type ? undefined : value;
}

/** Validates bodies with Ajv, independently of the validator that mockwright uses. */
function createBodyValidator(file: string) {
  const content = JSON.parse(readFileSync(file, 'utf8'), dropUntypedNullable);
  const ajv = addFormats(
    new Ajv({ strict: false, validateSchema: false, logger: false, code: { optimize: false } }),
  );
  ajv.addSchema(
    { components: content.components, definitions: content.definitions, paths: content.paths },
    'api',
  );
  return (method: string, path: string, key: string, type: string, body: unknown) => {
    let response = content.paths[path][method.toLowerCase()]?.responses[key];
    if (response?.$ref)
      response = response.$ref
        .split('/')
        .slice(1)
        .reduce((node: any, name: string) => node[name], content);
    const schema = response?.schema ?? response?.content?.[type]?.schema;
    if (!schema) return null;
    const validate = ajv.compile(
      JSON.parse(JSON.stringify(schema).replaceAll('"$ref":"#', '"$ref":"api#')),
    );
    return validate(body) ? null : validate.errors;
  };
}

test('@readme/oas-examples contains the expected number of documents', () => {
  expect(FILES.length).toBeGreaterThan(120);
});

test.each(FILES)('%s generates, serves and is fully mapped', async (name) => {
  const file = join(EXAMPLES_DIRECTORY, name);
  const { mock, sendRequest } = await createTestMock({ openapi: file });
  const { mappings, warnings } = await mock.generate(file);
  const { operations, drift, summary } = await mock.coverage();

  expect(summary.mapped.percent).toBe(WITHOUT_OPERATIONS.test(name) ? null : 100);
  expect(drift).toEqual([]);
  expect(
    operations.filter(
      ({ mapped, responses }) => !mapped || responses.some((response) => !response.mapped),
    ),
  ).toEqual([]);
  const invalid = warnings.filter((warning) => warning.includes('no value'));
  expect(invalid.length > 0).toBe(UNSATISFIABLE.test(name));

  const validateBody = name.endsWith('.json') ? createBodyValidator(file) : undefined;
  for (const { method, path, basePath, responses } of operations) {
    for (const { status: key } of responses.filter(({ status }) => /^[2-5]\d\d$/.test(status))) {
      const url = `${basePath}${path}`.replace(/\{[^}]+\}/g, '1');
      if (method === 'TRACE') continue;
      const response = await sendRequest(url, {
        method,
        redirect: 'manual',
        headers: { Prefer: `code=${key}` },
      });
      const type = response.headers.get('content-type') ?? '';
      const isWarned = invalid.some((warning) =>
        warning.startsWith(`${method} ${basePath}${path} ${key}:`),
      );
      const errors =
        validateBody && type.endsWith('json') && !isWarned
          ? validateBody(method, path, key, type, await response.json())
          : null;
      expect([url, response.status, errors]).toEqual([url, Number(key), null]);
    }
  }
  expect(mock.unmatched()).toEqual([]);
  expect(mappings.length).toBeGreaterThanOrEqual(operations.length);
});
