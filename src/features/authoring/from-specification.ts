import type { FeatureHost } from '../../control/feature-host.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import type { ResponseDefinition } from '../../formats/wiremock/types.js';
import { MockwrightError } from '../../support/errors.js';
import { escapeControlCharacters } from '../../support/text.js';
import { checkRequest } from '../openapi/contract/request.js';
import { ExternalReferenceLoader } from '../openapi/external-reference-loader.js';
import type { GenerationContext } from '../openapi/generate/examples.js';
import { listDocumentedStatuses } from '../openapi/generate/request.js';
import type { DocumentedStatus } from '../openapi/generate/request.js';
import { generateResponse } from '../openapi/generate/response.js';
import { describeOperation, getStatusKey } from '../openapi/operation.js';
import type { Operation } from '../openapi/operation.js';

export function createGenerationContext(
  { settings }: FeatureHost,
  operation: Operation,
  warnings: string[],
): GenerationContext {
  const { specification } = operation;
  const { refRoot } = specification;
  const warn = (message: string): void => {
    warnings.push(escapeControlCharacters(`${describeOperation(operation)}: ${message}`));
  };
  const reader = new ExternalReferenceLoader({ settings, refRoot, purpose: 'externalValue' });
  return { specification, loader: reader, warn, onInvalid: warn, onPlaceholder: warn };
}

/**
 * Returns the entry for `status`, or the operation's default if it is `undefined`. Throws if
 * `status` is not documented.
 */
export function selectStatus(operation: Operation, status: number | undefined): DocumentedStatus {
  if (status === undefined)
    return listDocumentedStatuses(operation)[0] ?? { key: '200', status: 200 };
  const key = getStatusKey(operation, status);
  if (key !== undefined) return { key, status };
  throw new MockwrightError(
    `${describeOperation(operation)} does not document the status ${status}. It has: ${operation.statuses.join(', ') || 'none'}.`,
  );
}

/** Builds a response from the specification's example, or else from a sample of its schema. */
export function createDocumentedResponse(
  context: GenerationContext,
  operation: Operation,
  status?: number,
): Promise<ResponseDefinition> {
  const selected = selectStatus(operation, status);
  return generateResponse(context, operation, selected.key, selected.status);
}

/**
 * Warns of up to 5 contract violations in `request`, which fail a test whatever the response is.
 * Warnings name fields, never their values.
 */
export function warnOfViolations(
  context: GenerationContext,
  operation: Operation,
  request: MockRequest,
  isIgnored: (received: string) => boolean = () => false,
): void {
  for (const { field, expected, received } of checkRequest(operation, request).slice(0, 5)) {
    if (!isIgnored(received))
      context.warn(`${field} must be ${expected}, or the contract check fails the test.`);
  }
}
