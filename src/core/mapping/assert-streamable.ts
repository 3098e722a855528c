import type { StreamDefinition } from '../../formats/wiremock/stream.js';
import type { ResponseDefinition } from '../../formats/wiremock/types.js';
import { FieldError } from '../../support/validation.js';

const INLINE_BODY_FIELDS = ['body', 'jsonBody', 'base64Body'] as const;
const CONFLICTING_FIELDS = [
  ...INLINE_BODY_FIELDS,
  'bodyFileName',
  'proxyBaseUrl',
  'chunkedDribbleDelay',
] as const;

/** Throws a `FieldError` if `response` has a field that `stream` would ignore or contradict. */
export function assertStreamable(response: ResponseDefinition, stream: StreamDefinition): void {
  const { status = 200, headers = {} } = response;
  const conflictingField = CONFLICTING_FIELDS.find((field) => response[field] !== undefined);
  const contentLengthHeader = Object.keys(headers).find(
    (name) => name.toLowerCase() === 'content-length',
  );
  if (conflictingField)
    rejectField([conflictingField], 'cannot be combined with "stream". Remove one of them.');
  if (contentLengthHeader)
    rejectField(
      ['headers', contentLengthHeader],
      'cannot be set for a stream, which is sent in chunks.',
    );
  if (status < 200 || [204, 205, 304].includes(status))
    rejectField(['status'], `is ${status}, which has no body to stream.`);
  if (!stream.events === !stream.chunks)
    rejectField(['stream'], 'must have either "events" or "chunks".');
  stream.chunks?.forEach((chunk, index) => {
    if (typeof chunk === 'string') return;
    if (INLINE_BODY_FIELDS.filter((field) => chunk[field] !== undefined).length !== 1)
      rejectField(
        ['stream', 'chunks', index],
        'must have one of "body", "jsonBody" and "base64Body".',
      );
  });
}

function rejectField(path: (string | number)[], errorMessage: string): never {
  throw new FieldError(['response', ...path], errorMessage);
}
