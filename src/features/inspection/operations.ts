import type { OperationContext } from '../../control/operation-context.js';
import { compareRequest } from '../../core/match/near-misses.js';
import { compileRequestPattern } from '../../core/match/request-pattern.js';
import { suggestStub } from '../../core/stubs/suggest-stub.js';
import type { RequestPattern } from '../../formats/wiremock/types.js';
import { formatReplyCall } from '../authoring/draft/format-step.js';
import { planStep } from '../authoring/draft/plan-step.js';
import { maskExchange, toMockRequest } from '../authoring/masked-exchange.js';
import { getServingScenario } from '../authoring/select-exchange.js';
import { suggestMapping } from '../authoring/suggest-mapping.js';
import type { MappingSuggestion } from '../authoring/suggest-mapping.js';
import { isUnverifiable } from '../authoring/unverifiable.js';
import { formatCurlCommand } from './curl-command.js';
import { createEntryDetails, toFieldDifferences } from './entry-details.js';
import { replayExchange } from './replay.js';
import { getTrafficFeed } from './traffic-feed.js';
import type {
  EntryDetails,
  FieldDifference,
  Snippet,
  TrafficChanges,
  TrafficCursor,
} from './types.js';

// Every result is masked. `id` is the ID of a `TrafficRow`.

export function listTrafficChanges(
  { host }: OperationContext,
  after?: TrafficCursor,
): Promise<TrafficChanges> {
  return getTrafficFeed(host).listChanges(after);
}

export async function getEntryDetails(
  { host }: OperationContext,
  id: string,
): Promise<EntryDetails> {
  return createEntryDetails(host, await getTrafficFeed(host).requireEntry(id));
}

/** Returns the ID of the new entry. */
export async function replayRequest(
  { host }: OperationContext,
  id: string,
): Promise<string | undefined> {
  return replayExchange(host, (await getTrafficFeed(host).requireEntry(id)).exchange);
}

export async function createCurlSnippet({ host }: OperationContext, id: string): Promise<Snippet> {
  const { exchange, secrets } = await getTrafficFeed(host).requireEntry(id);
  const { url = 'http://127.0.0.1', scenarioUrls } = host.addresses ?? {};
  const { request } = maskExchange(exchange, secrets);
  return formatCurlCommand(request, scenarioUrls?.get(exchange.scenario) ?? url);
}

/** The stub repeats the response, or for an unmatched request has the one that the document describes. */
export async function createStubSnippet({ host }: OperationContext, id: string): Promise<Snippet> {
  const { exchange, secrets } = await getTrafficFeed(host).requireEntry(id);
  const masked = maskExchange(exchange, secrets);
  const warnings: string[] = [];
  const { response } = await planStep({ host, scenario: undefined, warnings }, masked);
  return { text: suggestStub(toMockRequest(masked.request), formatReplyCall(response)), warnings };
}

/** `scenario` is the one that would serve the request now. */
export async function suggestMappingForEntry(
  { host }: OperationContext,
  id: string,
): Promise<MappingSuggestion & { scenario: string }> {
  const { exchange, secrets } = await getTrafficFeed(host).requireEntry(id);
  const request = toMockRequest(maskExchange(exchange, secrets).request);
  return {
    ...(await suggestMapping(host, request)),
    scenario: getServingScenario(host, exchange).name,
  };
}

/** Returns the fields in which the request differs from the valid `pattern`. */
export async function compareWithPattern(
  { host }: OperationContext,
  id: string,
  pattern: RequestPattern,
): Promise<FieldDifference[]> {
  const { exchange, secrets } = await getTrafficFeed(host).requireEntry(id);
  const { request } = exchange;
  const { differences } = compareRequest(compileRequestPattern(pattern), request);
  return toFieldDifferences(
    differences.filter((difference) => !isUnverifiable(request, difference)),
    secrets,
  );
}

/** Masks `texts`, including the credentials that are recognizable only from the journal. */
export async function maskTexts(
  { host }: OperationContext,
  texts: readonly string[],
): Promise<string[]> {
  const secrets = await getTrafficFeed(host).getSecrets();
  return texts.map((text) => secrets.mask(text));
}
