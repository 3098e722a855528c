import { STATUS_CODES } from 'node:http';
import { getStatusKey } from '../../openapi/operation-index.js';
import type { Operation } from '../../openapi/operation-index.js';
import { toNode } from '../../openapi/specification.js';
import { createJsonContent } from '../api-model.js';
import type { ResponseContent } from '../api-model.js';
import { isValidValue } from './complete-value.js';
import { fillEnvelope } from './envelopes.js';
import type { CandidateLister } from './envelopes.js';
import { getDocumentedResponse } from './messages.js';
import { findElementSchema, isObjectSchema, listChoices } from './object-shape.js';

const CHOICE_PATTERNS: Record<number, RegExp> = {
  404: /not.?found|missing/i,
  409: /conflict|exists|duplicate/i,
};
const INVALID_REQUEST_CHOICE = /invalid.?request|bad.?request|validation|^invalid/i;

/**
 * Returns the document's example for `status`, or else a body from its schema that has `message`
 * and `status` in the properties for them.
 */
export function formatDocumentedError(
  operation: Operation,
  status: number,
  message: string,
): ResponseContent {
  const { headers, body } = getDocumentedResponse(operation, status);
  const key = getStatusKey(operation, status);
  if (key === undefined) return createJsonContent({ message });
  if (!body) return { headers, body: undefined };
  const { media, schema } = body;
  const namedExamples = Object.values(toNode(media['examples'])).map(
    (example) => operation.specification.resolve(example)['value'],
  );
  // The example of a range or of `default` may describe any other error.
  const examples = key === String(status) ? [media['example'], ...namedExamples] : [];
  const example = examples.find((value) => value !== undefined && isValidValue(value, schema));
  if (example !== undefined) return { headers, body: example };
  if (isObjectSchema(schema))
    return { headers, body: fillEnvelope(schema, createErrorCandidateLister(status, message)) };
  return { headers, body: [{ message }, message, []].find((value) => isValidValue(value, schema)) };
}

function createErrorCandidateLister(status: number, message: string): CandidateLister {
  const reason = STATUS_CODES[status] ?? '';
  const listCandidates: CandidateLister = (name, schema) => {
    const choices = listChoices(schema);
    if (choices.length > 0 && /type|code|status|reason|error/.test(name)) {
      const patterns = [CHOICE_PATTERNS[status] ?? INVALID_REQUEST_CHOICE, INVALID_REQUEST_CHOICE];
      const matches = patterns.flatMap((pattern) =>
        choices.filter((choice) => pattern.test(String(choice))),
      );
      return [...matches, status];
    }
    const elementSchema = name === 'errors' ? findElementSchema(schema) : undefined;
    if (elementSchema) {
      const detail = fillEnvelope(elementSchema, (childName, ...rest) =>
        childName === 'errors' ? undefined : listCandidates(childName, ...rest),
      );
      return [[detail], [message]];
    }
    if (isObjectSchema(schema)) return undefined;
    if (/^(error)?(message|msg|detail|description)$|^error$/.test(name)) return [message];
    if (/^(http)?status(code)?$/.test(name)) return [status];
    if (/^(error)?code$/.test(name)) return [status, reason.toLowerCase().replaceAll(' ', '_')];
    return /^(title|reason)$/.test(name) ? [reason] : undefined;
  };
  return listCandidates;
}
