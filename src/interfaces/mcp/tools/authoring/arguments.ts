import * as v from 'valibot';
import { defineStringArgument } from '../arguments.js';

export function defineStatusArgument(description: string): v.GenericSchema<number> {
  const rangeMessage = 'must be a status from 200 to 599';
  return v.pipe(
    v.number(),
    v.integer(),
    v.minValue(200, rangeMessage),
    v.maxValue(599, rangeMessage),
    v.description(description),
  );
}

export const requestArguments = {
  requestId: v.optional(
    defineStringArgument(
      'The id of a journal entry, as returned by list_received_requests or load_failed_test. Omit this and request for the latest one that is unmatched or, in explain_request, violates the contract.',
    ),
  ),
  request: v.optional(
    v.pipe(
      v.strictObject({
        method: v.optional(
          v.pipe(v.string(), v.regex(/^[A-Za-z-]+$/, 'must be an HTTP method')),
          'GET',
        ),
        url: defineStringArgument('The path and query, as in /orders?page=2.'),
        headers: v.optional(v.record(v.string(), v.string())),
        body: v.optional(v.pipe(v.unknown(), v.description('Text, or data to send as JSON.'))),
      }),
      v.description(
        'A hypothetical request, instead of requestId. It is not sent or added to the journal.',
      ),
    ),
  ),
};
