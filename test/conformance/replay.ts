import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { RawResponse, RawRequest } from '../helpers/http.js';

export interface ConformanceCase {
  name: string;
  mappings?: any[];
  files?: Record<string, string | { base64: string }>;
  steps: { request: any; expect?: Record<string, any> }[];
}

const CASES_DIRECTORY = join(import.meta.dirname, 'cases');

/**
 * The requests were written by a language model, and the responses were recorded from WireMock
 * 3.13.2.
 */
export const CASES: ConformanceCase[] = readdirSync(CASES_DIRECTORY).flatMap((name) =>
  JSON.parse(readFileSync(join(CASES_DIRECTORY, name), 'utf8')),
);

/** Replaces the placeholder `$BASE` in `testCase` with `origin`. */
export function substituteBaseUrl(testCase: ConformanceCase, origin: string): ConformanceCase {
  return JSON.parse(JSON.stringify(testCase).replaceAll('$BASE', origin));
}

export function listBodyFiles({ files = {} }: ConformanceCase) {
  return Object.entries(files).map(([name, content]) => ({
    name,
    bytes:
      typeof content === 'string' ? Buffer.from(content) : Buffer.from(content.base64, 'base64'),
  }));
}

export function toRawRequest({ json, bodyBase64, ...request }: any): RawRequest {
  if (bodyBase64 !== undefined) return { ...request, body: Buffer.from(bodyBase64, 'base64') };
  if (json === undefined) return request;
  const hasContentType = Object.keys(request.headers ?? {}).some(
    (name) => name.toLowerCase() === 'content-type',
  );
  return {
    ...request,
    body: JSON.stringify(json),
    headers: { ...(!hasContentType && { 'content-type': 'application/json' }), ...request.headers },
  };
}

function pickActualValues(expected: object, getValue: (key: string) => unknown) {
  return Object.fromEntries(Object.keys(expected).map((key) => [key, getValue(key) ?? null]));
}

const ACTUAL_VALUE_GETTERS: Record<string, (response: RawResponse, expected: any) => unknown> = {
  fault: () => false,
  status: ({ status }) => status,
  statusMessage: ({ statusMessage }) => statusMessage,
  headers: ({ headers }, expected) =>
    pickActualValues(expected, (name) => headers[name.toLowerCase()]),
  body: ({ bytes }) => bytes.toString(),
  bodyBase64: ({ bytes }) => bytes.toString('base64'),
  json: ({ bytes }) => JSON.parse(bytes.toString()),
  jsonAt({ bytes }, expected) {
    const document = JSON.parse(bytes.toString());
    return pickActualValues(expected, (path) =>
      path.split('.').reduce((value, key) => value?.[key], document),
    );
  },
};

/**
 * Sends each request and asserts on its response. `send` must reject if no complete response
 * arrives.
 */
export async function replayCase(
  { steps }: ConformanceCase,
  send: (request: RawRequest) => Promise<RawResponse>,
) {
  for (const [index, step] of steps.entries()) {
    const { bodyMatches, minMs = 0, ...exactExpectations } = step.expect ?? {};
    const startTime = performance.now();
    const responsePromise = send(toRawRequest(step.request));
    if (exactExpectations.fault) {
      await expect(responsePromise, `step ${index + 1}`).rejects.toThrow();
      continue;
    }
    const response = await responsePromise;
    const label = `step ${index + 1}, received ${response.status} ${response.bytes.toString().slice(0, 600)}`;
    // Timers have millisecond resolution, so they may fire up to 1 ms early.
    expect(performance.now() - startTime + 1, label).toBeGreaterThanOrEqual(minMs);
    expect(
      pickActualValues(exactExpectations, (key) =>
        ACTUAL_VALUE_GETTERS[key](response, exactExpectations[key]),
      ),
      label,
    ).toEqual(exactExpectations);
    if (bodyMatches) expect(response.bytes.toString(), label).toMatch(new RegExp(bodyMatches, 's'));
  }
}
