import type { OperationContext } from '../../../control/operation-context.js';
import { formatRequestLine } from '../../../core/journal/describe-request.js';
import type { Exchange } from '../../../core/journal/exchange.js';
import { describeSource } from '../../../core/mapping/mapping-source.js';
import type { Difference } from '../../../core/match/request-matcher.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { mapValues } from '../../../support/objects.js';
import type { ContractFailure } from '../../openapi/contract/route.js';
import {
  findExchangeViolations,
  findRequestViolations,
  getContractOperations,
  summarizeViolations,
} from '../contract-check.js';
import { explainRequest } from '../explain-request.js';
import { collectSecrets } from '../masked-exchange.js';
import { createMaskedRequest, getServingScenario, selectExchange } from '../select-exchange.js';
import type { RequestSelector } from '../select-exchange.js';
import { suggestMapping } from '../suggest-mapping.js';
import { summarizeMapping, toDifferenceResult } from '../summaries.js';

const MAX_DISPLAYED_DIFFERENCES = 20;

function summarizeStub(stub: Stub): object {
  return { ...summarizeMapping(stub), source: describeSource(stub.source) };
}

export async function explainSelectedRequest(
  { host }: OperationContext,
  selector: RequestSelector,
): Promise<object> {
  const operations = await getContractOperations(host);
  const findViolations = (entry: Exchange, stub: Stub | undefined): ContractFailure | undefined =>
    stub
      ? findExchangeViolations(operations, getServingScenario(host, entry), stub, entry)
      : findRequestViolations(operations, entry.request);
  const getServingStub = ({ stub }: Exchange): Stub | undefined =>
    stub && host.stubs.findById(stub.id);
  const exchange = selectExchange(
    host,
    selector,
    (entry) => !!findViolations(entry, getServingStub(entry)),
  );
  const scenario = getServingScenario(host, exchange);
  const { matchedStub, nearMisses } = explainRequest(host.stubs, scenario, exchange.request);
  const secrets = collectSecrets(host.journal.listEntries(), [exchange]);
  const formatDifference = (difference: Difference): object =>
    mapValues(toDifferenceResult(difference), (text) => secrets.mask(text));
  // A stub that served the request may be exhausted by now, or depend on a masked value.
  const violations = findViolations(exchange, matchedStub ?? getServingStub(exchange));
  const isUnverifiable =
    !matchedStub && nearMisses.some(({ differences }) => differences.length === 0);
  return {
    requestId: selector.request ? undefined : exchange.id,
    request: secrets.mask(formatRequestLine(exchange.request)),
    scenario: scenario.name,
    verdict: matchedStub ? 'matched' : isUnverifiable ? 'unverifiable' : 'unmatched',
    answeredBy: matchedStub && summarizeStub(matchedStub),
    contractViolations: violations && [
      summarizeViolations(violations, (text) => secrets.mask(text)),
    ],
    nearest: nearMisses.map(({ stub, differences, unverifiableFields }) => ({
      ...summarizeStub(stub),
      differences: differences.slice(0, MAX_DISPLAYED_DIFFERENCES).map(formatDifference),
      ...(differences.length > MAX_DISPLAYED_DIFFERENCES && {
        differenceCount: differences.length,
      }),
      ...(unverifiableFields.length > 0 && {
        unverifiable: unverifiableFields.map((field) => secrets.mask(field)),
      }),
    })),
  };
}

export async function suggestMappingForRequest(
  { host }: OperationContext,
  selector: RequestSelector,
  status: number | undefined,
): Promise<object> {
  const exchange = selectExchange(host, selector);
  const suggestion = await suggestMapping(host, createMaskedRequest(host, exchange), status);
  const { matchedStub } = explainRequest(host.stubs, host.scenarios.selected, exchange.request);
  if (matchedStub) {
    suggestion.warnings.unshift(
      `The mapping ${matchedStub.id} already matches this request, and would take precedence over the suggestion. Change it with update_mapping.`,
    );
  }
  return {
    requestId: selector.request ? undefined : exchange.id,
    scenario: host.scenarios.selected.name,
    ...suggestion,
  };
}
