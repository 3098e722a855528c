import { dirname, sep } from 'node:path';
import type { FeatureHost } from '../../../control/feature-host.js';
import type { StubStore } from '../../../control/stub-store.js';
import type { Exchange } from '../../../core/journal/exchange.js';
import { describeSource } from '../../../core/mapping/mapping-source.js';
import type { Stub } from '../../../core/stubs/stub.js';
import { writeRunData } from '../../../storage/run-data.js';
import { getRealTimestamp } from '../../../support/clock.js';
import { LIMITS } from '../../../support/limits.js';
import { truncate } from '../../../support/text.js';
import { collectSecrets, maskExchange } from '../masked-exchange.js';
import type { SecretMasker } from '../secret-masker.js';
import {
  createFailureId,
  FAILURE_FILE_EXTENSION,
  getBaseDirectory,
  pruneFailures,
  toSavedPath,
} from './files.js';
import { FAILURE_FORMAT_VERSION } from './format.js';
import type { FailureDetails, FailureSummary, ReportedFailure, SavedStub } from './format.js';
import { findMappingSecrets, maskMapping } from './mask-mapping.js';
import { toSavedOpenapiOption } from './saved-settings.js';
import { FAILURES_DIRECTORY } from './test-identity.js';
import type { TestIdentity } from './test-identity.js';

/**
 * Writes a failed test's errors, journal, stubs and states to one file in `directory`, with
 * credentials masked and sizes limited.
 */
export function saveFailure(
  host: FeatureHost,
  directory: string,
  identity: TestIdentity,
  errors: readonly string[],
  reportedFailures: readonly ReportedFailure[],
): void {
  const exchanges = selectExchangesToSave(host.journal.listEntries());
  const nonFileStubs = host.stubs.listActive().filter(({ source }) => source.kind !== 'file');
  const stubs = selectStubsToSave(host.stubs, nonFileStubs);
  const stubSecrets = stubs.flatMap(({ mapping }) => findMappingSecrets(mapping));
  // The test's error may quote a credential that only another of its mocks has seen.
  const journals = [...identity.mocks].map((mock) => mock.journal.listEntries());
  const secrets = collectSecrets(
    journals.flat(),
    [...exchanges, ...journals.flatMap(selectExchangesToSave)],
    stubSecrets,
  );
  const details: FailureDetails = {
    errors: errors
      .slice(0, LIMITS.savedErrors)
      .map((error) => maskError(error, secrets, directory)),
    verificationFailures: selectFailuresToSave(reportedFailures, errors).map(
      ({ kind, message }) => ({
        kind,
        message: maskError(message, secrets, directory),
      }),
    ),
    exchanges: exchanges.map((exchange) => ({
      ...maskExchange(exchange, secrets),
      duration: exchange.duration,
      violation: exchange.violation && secrets.mask(exchange.violation),
    })),
    stubs: stubs.map((stub) => toSavedStub(host.stubs, stub, secrets)),
    stubCount: nonFileStubs.length,
    states: host.stubs.listMachineStates(),
  };
  const summary = createSummary(host, directory, identity, secrets, details);
  const text = `${JSON.stringify(summary)}\n${JSON.stringify(details)}\n`;
  writeRunData(
    dirname(directory),
    `${FAILURES_DIRECTORY}/${summary.id}${FAILURE_FILE_EXTENSION}`,
    text,
  );
  pruneFailures(directory);
}

function createSummary(
  host: FeatureHost,
  directory: string,
  identity: TestIdentity,
  secrets: SecretMasker,
  { errors }: FailureDetails,
): FailureSummary {
  const { scenarios, settings, workspace } = host;
  const { runner, project, file, name } = identity.test;
  const journal = host.journal.listEntries();
  const [firstLine = 'Another mock of this test failed it.'] = errors[0]?.split('\n') ?? [];
  return {
    format: FAILURE_FORMAT_VERSION,
    id: createFailureId(host, directory, identity),
    name: secrets.mask(name),
    file: toSavedPath(directory, file),
    root: workspace && toSavedPath(directory, workspace.root),
    runner,
    project: project || undefined,
    scenario: scenarios.selected.name,
    openapi: toSavedOpenapiOption(settings.openapi, directory),
    templating: settings.templating === 'all' ? 'all' : undefined,
    failedAt: new Date(getRealTimestamp()).toISOString(),
    error: truncate(firstLine, LIMITS.mcpSummaryCharacters),
    requestCount: journal.length + host.journal.evictedCount,
    unmatchedCount: journal.filter(({ isUnmatched }) => isUnmatched).length,
  };
}

/**
 * Selects up to `LIMITS.savedErrors` of each kind among the failures that `errors` quote. Another
 * one did not fail the test: `onUnmatched` allowed it, or the test dismissed it.
 */
function selectFailuresToSave(
  failures: readonly ReportedFailure[],
  errors: readonly string[],
): ReportedFailure[] {
  const quotedFailures = failures.filter(({ message }) => {
    const [firstLine = ''] = message.split('\n', 1);
    return errors.some((error) => error.includes(firstLine));
  });
  return [...Map.groupBy(quotedFailures, ({ kind }) => kind).values()].flatMap((group) =>
    group.slice(0, LIMITS.savedErrors),
  );
}

/**
 * Selects up to `LIMITS.savedRequests` exchanges, preferring unmatched and then recent ones.
 * Preserves journal order.
 */
function selectExchangesToSave(journal: readonly Exchange[]): Exchange[] {
  const ranked = journal.toSorted((left, right) => +left.isUnmatched - +right.isUnmatched);
  const selected = new Set(ranked.slice(-LIMITS.savedRequests));
  return journal.filter((exchange) => selected.has(exchange));
}

/**
 * Selects up to `LIMITS.savedStubs` stubs, preferring test stubs and stubs with hits. The others
 * may be numerous, as when they are generated from a specification.
 */
function selectStubsToSave(store: StubStore, stubs: readonly Stub[]): Stub[] {
  const getRelevance = (stub: Stub): number =>
    +store.isTestStub(stub) + +(store.getHitCount(stub) > 0);
  return stubs
    .toSorted((left, right) => getRelevance(right) - getRelevance(left))
    .slice(0, LIMITS.savedStubs)
    .sort((left, right) => left.order - right.order);
}

function maskError(error: string, secrets: SecretMasker, directory: string): string {
  const maxLength = LIMITS.savedErrorCharacters;
  const masked = secrets
    .mask(error.slice(0, 2 * maxLength))
    .replaceAll(getBaseDirectory(directory) + sep, '');
  if (error.length <= maxLength) return masked;
  const end = error.length > 2 * maxLength ? Math.min(maxLength, masked.length / 2) : maxLength;
  return `${masked.slice(0, end)}… (${error.length} characters)`;
}

function toSavedStub(store: StubStore, stub: Stub, secrets: SecretMasker): SavedStub {
  const { id, mapping, source, templating, times, hasResponse } = stub;
  return {
    id,
    layer: store.isTestStub(stub) ? 'test' : 'scenario',
    source: describeSource(source),
    mapping: maskMapping(mapping, secrets),
    isFromRoute: source.kind === 'code' && templating === 'never',
    times,
    hits: store.getHitCount(stub),
    lacksReply: !hasResponse,
  };
}
