import { percentDecode } from '../../formats/url-encoding.js';
import { getContentType } from '../../support/headers.js';
import { getMediaTypeEssence } from '../../support/media-types.js';
import { appendToGroup } from '../../support/objects.js';
import type { FormFile } from '../mapping/request-match.js';
import { createDifference } from './difference.js';
import type { MockRequest } from './mock-request.js';
import { getMultipartParts } from './multipart-parts.js';
import type { MultipartPart } from './multipart-parts.js';
import type { FieldExtractor, RequestMatcher } from './request-matcher.js';

// The `form` of a match and of a journal entry. WireMock's `formParameters` reads only a
// URL-encoded body, which is `MockRequest.form`.

export type FormFields = ReadonlyMap<string, readonly string[]>;

/** Without this matcher, every field of an unparsable multipart body would count as absent. */
export const PARSABLE_FORM_MATCHER: RequestMatcher = {
  test: (request) =>
    getMediaTypeEssence(request.contentType) !== 'multipart/form-data' ||
    !request.body ||
    getMultipartParts(request) !== undefined,
  explainMismatch: ({ contentType }) => [
    createDifference(
      'form',
      'a complete multipart body, with its boundary in the Content-Type header',
      `an unparsable body of the type ${contentType}`,
    ),
  ],
};

/** Returns the fields of a URL-encoded or multipart body. The value of a file is its content. */
export function getFormFields(request: MockRequest): FormFields {
  const parts = getMultipartParts(request);
  if (!parts || !request.body) return request.form;
  return request.body.getKeyedView('form fields', () => groupPartsByName(parts));
}

/** Whether `fieldName` is a member of `name`, in bracket notation and at any depth. */
export function isNestedName(fieldName: string, name: string): boolean {
  return fieldName.startsWith(`${name}[`) && fieldName.endsWith(']');
}

export function listFormFiles(request: MockRequest): FormFile[] {
  return (getMultipartParts(request) ?? []).flatMap(({ name = '', fileName, rawHeaders, body }) =>
    fileName === undefined
      ? []
      : {
          name: unescapeFieldName(name),
          fileName: unescapeFieldName(fileName),
          contentType: getContentType(rawHeaders),
          bytes: body.bytes,
          text: body.text,
        },
  );
}

/** As `getFormFields`, without the fields that have a file or a value longer than `maxBytes`. */
export function getShortTextFields(request: MockRequest, maxBytes: number): FormFields {
  const parts = getMultipartParts(request);
  if (!parts) return request.bodyByteCount <= maxBytes ? request.form : new Map();
  const omittedNames = new Set(
    parts
      .filter(({ fileName, body }) => fileName !== undefined || body.bytes.length > maxBytes)
      .map(({ name }) => name),
  );
  return groupPartsByName(parts.filter(({ name }) => !omittedNames.has(name)));
}

export function createFormFieldExtractor(name: string): FieldExtractor {
  return {
    id: `URL-encoded or multipart field ${name}`,
    label: `form ${name}`,
    read: (request) => getFormFields(request).get(name) ?? [],
  };
}

function groupPartsByName(parts: readonly MultipartPart[]): FormFields {
  const fields = new Map<string, string[]>();
  for (const { name, body } of parts)
    if (name !== undefined) appendToGroup(fields, unescapeFieldName(name), body.text);
  return fields;
}

/** `FormData` percent-encodes quotes and line breaks in a name. Other clients use a backslash. */
function unescapeFieldName(name: string): string {
  return name.replaceAll('\\"', '"').replace(/%(22|0A|0D)/g, percentDecode);
}
