import { getInlineBody } from '../../../core/respond/static-responder.js';
import type { ResponseDefinition, StubMapping } from '../../../formats/wiremock/types.js';
import { isMockwrightError, MockwrightError } from '../../../support/errors.js';
import { toRawHeaders } from '../../../support/headers.js';
import { truncate } from '../../../support/text.js';
import { isExempt } from '../contract/exempt.js';
import { checkResponse, isBodyForbidden } from '../contract/response.js';
import type { ExternalReferenceLoader } from '../external-reference-loader.js';
import { getResponseContract } from '../message-contracts.js';
import { CONSTANT_WEIGHT } from '../operation-selectors.js';
import type { OperationSelector } from '../operation-selectors.js';
import { describeOperation } from '../operation.js';
import type { Operation } from '../operation.js';
import { listMediaTypeVariants } from './content-negotiation.js';
import type { MediaTypeVariant } from './content-negotiation.js';
import type { GenerationContext } from './examples.js';
import type { Precedence } from './priorities.js';
import type { Provenance } from './provenance.js';
import { createRequestPattern, listDocumentedStatuses } from './request.js';
import type { DocumentedStatus } from './request.js';
import { generateResponse } from './response.js';

/** A mapping that has no `id` and no `priority` yet. */
export interface MappingDraft extends Precedence {
  name: string;
  content: Pick<StubMapping, 'request' | 'response' | 'metadata'>;
  provenance: Omit<Provenance, 'file'>;
  warnings: string[];
  placeholders: string[];
}

export interface OperationOutcome {
  drafts: MappingDraft[];
  warnings: string[];
  /** The first error for which a response has no mapping. `warnings` also describes it. */
  error?: MockwrightError;
}

interface OperationTask {
  operation: Operation;
  selector: OperationSelector | undefined;
  loader: ExternalReferenceLoader;
}

/**
 * Generates the mappings of `operation`. An invalid schema costs only its own response, unless that
 * is the default one. Rejects if a referenced file cannot be read, which the settings must fix.
 */
export async function generateOperation(
  operation: Operation,
  selector: OperationSelector | undefined,
  loader: ExternalReferenceLoader,
): Promise<OperationOutcome> {
  const outcome: OperationOutcome = { drafts: [], warnings: [] };
  if (selector?.duplicateOf) {
    outcome.warnings.push(
      `${getTitle(operation)} takes the same requests as ${getTitle(selector.duplicateOf)}, so it responds only to one with the header "Prefer: operation=${getPreferenceName(operation)}".`,
    );
  }
  const statuses = listDocumentedStatuses(operation);
  const results = await Promise.allSettled(
    statuses.map((status, index) =>
      generateStatus({ operation, selector, loader }, status, index === 0),
    ),
  );
  for (const [index, result] of results.entries()) {
    if (result.status === 'fulfilled') {
      outcome.drafts.push(...result.value);
      outcome.warnings.push(...result.value.flatMap(({ warnings }) => warnings));
      continue;
    }
    const cause: unknown = result.reason;
    if (!isMockwrightError(cause)) throw cause;
    const name = `${getTitle(operation)} ${statuses[index]?.key}`;
    const error = new MockwrightError(`${cause.message} It is used by ${name}.`, cause.code);
    if (cause.code === 'not-found') throw error;
    // Without the default response, another status would respond to every request.
    if (index === 0)
      return {
        drafts: [],
        warnings: [`${getTitle(operation)} has no mapping: ${cause.message}`],
        error,
      };
    outcome.warnings.push(`${name} has no mapping: ${cause.message}`);
    outcome.error ??= error;
  }
  return outcome;
}

/** Includes the part of the operation's key after `#` or `?`, which distinguishes it. */
function getTitle(operation: Operation): string {
  return describeOperation(operation) + (/(?<!\{)[?#].*/.exec(operation.path)?.[0] ?? '');
}

/** Returns the `operationId`, or else the operation's key, without characters that `Prefer` reserves. */
function getPreferenceName({ operationId, path }: Operation): string {
  return (operationId ?? path).replace(/[^\w./{}#-]+/g, '-');
}

async function generateStatus(
  task: OperationTask,
  documentedStatus: DocumentedStatus,
  isDefaultStatus: boolean,
): Promise<MappingDraft[]> {
  const { operation, selector } = task;
  const { key, status } = documentedStatus;
  const mediaTypes = isBodyForbidden(operation.method, status)
    ? []
    : Object.keys(getResponseContract(operation, key).content);
  const variants = mediaTypes.length > 1 ? listMediaTypeVariants(mediaTypes) : [undefined];
  const drafts: MappingDraft[] = [];
  const specificity = (selector?.specificity ?? 0) + (selector?.duplicateOf ? CONSTANT_WEIGHT : 0);
  for (const [mediaTypeIndex, variant] of variants.entries()) {
    try {
      const draft = await generateVariant(task, documentedStatus, variant);
      drafts.push({ ...draft, operation, specificity, isDefaultStatus, mediaTypeIndex });
    } catch (error) {
      if (!drafts[0] || !isMockwrightError(error) || error.code === 'not-found') throw error;
      drafts[0].warnings.push(
        `${getTitle(operation)} (${variant?.mediaType}) ${key} has no mapping: ${error.message}`,
      );
    }
  }
  return drafts;
}

async function generateVariant(
  { operation, selector, loader }: OperationTask,
  { key, status }: DocumentedStatus,
  variant: MediaTypeVariant | undefined,
): Promise<Omit<MappingDraft, keyof Precedence>> {
  const { specification, method, path } = operation;
  const { mediaType, accept } = variant ?? {};
  const name = `${getTitle(operation)}${accept ? ` (${mediaType})` : ''} ${key}`;
  const warnings: string[] = [];
  const placeholders: string[] = [];
  let isValid = true;
  const context: GenerationContext = {
    specification,
    loader,
    warn: (message) => warnings.push(`${name}: ${message}`),
    onInvalid(message) {
      isValid = false;
      context.warn(message);
    },
    onPlaceholder: (text) => placeholders.push(text),
  };
  if (status < 200) context.warn('a client waits for a final response after a 1xx status.');
  const response = await generateResponse(context, operation, key, status, mediaType);
  if (isValid && placeholders.length === 0)
    validateSerializedResponse(context, operation, response);
  const headers = { ...selector?.pattern.headers, ...(accept && { Accept: accept }) };
  const request = createRequestPattern(
    operation,
    status,
    { ...selector?.pattern, headers },
    selector?.duplicateOf && getPreferenceName(operation),
  );
  // Exempt an invalid response from contract checks: a warning already reports it, and a test that
  // receives it cannot fix it.
  const exemption = isValid && placeholders.length === 0 ? {} : { metadata: { contract: false } };
  const provenance = {
    operation: `${method} ${path}`,
    response: key,
    ...(accept && { mediaType }),
  };
  return { name, content: { request, response, ...exemption }, provenance, warnings, placeholders };
}

/**
 * Applies the checks of a test to `response`. Its values are valid, but a serialized example, or a
 * value that does not survive as text, may not be.
 */
function validateSerializedResponse(
  context: GenerationContext,
  operation: Operation,
  response: ResponseDefinition,
): void {
  const { status = 200, headers = {}, jsonBody } = response;
  const isPlainJson = jsonBody !== undefined && !context.specification.isStrict;
  if (isExempt(undefined, status)) return;
  const body = isPlainJson ? undefined : getInlineBody(response);
  const [violation] = checkResponse(operation, { status, headers: toRawHeaders(headers), body });
  if (violation)
    context.onInvalid(
      `the ${violation.field} must be ${truncate(violation.expected, 120)}. Fix the schema, or add a valid example.`,
    );
}
