import { stripVTControlCharacters } from 'node:util';
import { formatRequestLine } from '../../../core/journal/describe-request.js';
import type { Exchange } from '../../../core/journal/exchange.js';
import { truncate } from '../../../support/text.js';
import { checkRequest } from '../../openapi/contract/request.js';
import type { FailureDetails, ReportedFailure } from '../failures/format.js';
import type { Cause, DiagnosisContext } from './cause.js';
import { findContractCause } from './contract-cause.js';
import { findUnmatchedCause } from './unmatched-cause.js';

/** Each unmatched request is compared with every mapping. */
const MAX_EXPLAINED_REQUESTS = 20;
const MAX_LISTED_REQUESTS = 5;
const MAX_ERROR_CHARACTERS = 1000;

/** Yields the causes of the loaded test. The scenario of a cause is selected while it is current. */
export function* listCauses(context: DiagnosisContext, details: FailureDetails): Generator<Cause> {
  const { host } = context;
  const { verificationFailures } = details;
  const journal = host.journal.listEntries();
  const exchanges = [...new Map(journal.map((entry) => [getExchangeKey(entry), entry])).values()];
  const explainedKinds = new Set<string>();
  for (const kind of ['unmatched', 'contract']) {
    // A file from release 0.2 does not list the verification failures.
    if (verificationFailures?.every((failure) => failure.kind !== kind)) continue;
    const candidates =
      kind === 'unmatched'
        ? exchanges.filter(({ isUnmatched }) => isUnmatched).slice(0, MAX_EXPLAINED_REQUESTS)
        : exchanges.filter(({ isUnmatched }) => !isUnmatched);
    for (const exchange of candidates) {
      host.scenarios.select(exchange.scenario);
      const cause = (exchange.isUnmatched ? findUnmatchedCause : findContractCause)(
        context,
        exchange,
      );
      if (!cause) continue;
      explainedKinds.add(kind);
      yield { request: formatRequestLine(exchange.request), ...cause };
    }
  }
  const otherFailures = verificationFailures?.filter(({ kind }) => !explainedKinds.has(kind)) ?? [];
  yield* otherFailures.map((failure) => createReportedCause(context, failure, exchanges));
  if (explainedKinds.size + otherFailures.length === 0)
    yield* listTestErrorCauses(details, journal);
}

/** A client that retries sends the same request many times. */
function getExchangeKey({ request, stub, result }: Exchange): string {
  const response = result && !result.fault ? [result.status, result.body.toString()] : [];
  return JSON.stringify([request.method, request.url, request.body?.text, stub?.id, response]);
}

function formatError(message: string): string {
  return truncate(stripVTControlCharacters(message), MAX_ERROR_CHARACTERS);
}

/** For a failure that the saved requests do not reproduce, such as one in a masked value. */
function createReportedCause(
  { operations }: DiagnosisContext,
  { kind, message }: ReportedFailure,
  exchanges: readonly Exchange[],
): Cause {
  const common = {
    error: formatError(message),
    fix: 'Follow error, and run the tests again.',
    groupKey: [message],
  };
  if (kind === 'error') {
    const reason = 'The mock could not serve a call, or blocked it.';
    return { verdict: 'mock', isInferred: true, reason, ...common };
  }
  const isInvalid = ({ request }: Exchange): boolean =>
    operations
      .findAll(request.method, request.path)
      .some((operation) => checkRequest(operation, request).length > 0);
  if (kind === 'contract' && exchanges.some(isInvalid)) {
    const reason = 'A masked or truncated value in a request violates the contract.';
    return { verdict: 'app', isInferred: true, reason, ...common };
  }
  const reason = 'The saved requests do not reproduce this error. A file may have changed since.';
  return { verdict: 'unknown', reason, ...common };
}

/** With no error, another mock of the test failed it, and that mock's file has the cause. */
function listTestErrorCauses({ errors }: FailureDetails, journal: readonly Exchange[]): Cause[] {
  if (errors.length === 0) return [];
  const requests = journal.slice(-MAX_LISTED_REQUESTS).map(({ request, result }) => {
    const outcome = result?.fault ?? (result ? result.status : 'no response');
    return `${formatRequestLine(request)} -> ${outcome}`;
  });
  const error = formatError(errors.join('\n\n'));
  return [
    {
      verdict: 'app',
      isInferred: true,
      reason: 'The mock reported no failure, so the error is in the app or the assertion.',
      error,
      requests,
      fix: 'Debug the app. load_failed_test loads the requests.',
      groupKey: [error, requests],
    },
  ];
}
