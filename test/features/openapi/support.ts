import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createMock } from 'mockwright';
import type { MockOptions } from 'mockwright';
import { onTestFinished } from 'vitest';
import { createTempDirectory } from '../../helpers/temp-directory.js';

export const SHOP_PATH = join(import.meta.dirname, 'fixtures/shop.yaml');
export const SHOP_TEXT = readFileSync(SHOP_PATH, 'utf8');

export function createDocument(paths: object, extraFields: object = {}) {
  return { openapi: '3.0.3', info: { title: 'Test', version: '1' }, paths, ...extraFields };
}

/** Creates a Response Object or Request Body Object with JSON content. */
export function createJsonContent(schema: unknown, mediaFields: object = {}) {
  return { description: '', content: { 'application/json': { schema, ...mediaFields } } };
}

export function createSchemaRef(name: string) {
  return { $ref: `#/components/schemas/${name}` };
}

/** Creates a document whose only operation is `GET /it`, with `response` for status 200. */
export function createResponseSpec(response: object, extraFields: object = {}) {
  return createDocument({ '/it': { get: { responses: { 200: response } } } }, extraFields);
}

export function writeSpec(content: unknown, name = 'api.json') {
  return join(createTempDirectory({ [name]: content }), name);
}

/** Creates an in-process mock that stops when the test finishes. */
export async function createTestMock(options: MockOptions = {}) {
  const mock = await createMock(options);
  onTestFinished(() => mock.stop());
  const sendRequest = (path: string, init?: RequestInit) =>
    mock.fetch(`http://api.test${path}`, init);
  /** Returns the message that `mock.verify()` throws, or an empty string if it passes. */
  const getFailureText = () => {
    try {
      mock.verify();
      return '';
    } catch (error) {
      return (error as Error).message;
    }
  };
  return { mock, sendRequest, getFailureText };
}

/**
 * Creates a mock with mappings generated from the document `content`, which is also its contract.
 */
export async function createGeneratedMock(content: unknown, options: MockOptions = {}) {
  const file = writeSpec(content);
  const testMock = await createTestMock({ openapi: file, ...options });
  return { ...testMock, result: await testMock.mock.generate(file) };
}

export function createJsonRequestInit(body: unknown, method = 'POST') {
  return { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
}
