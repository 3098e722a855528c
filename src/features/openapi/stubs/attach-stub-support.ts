import { createExampleProvider } from '../../../control/example-provider.js';
import type { FeatureHost } from '../../../control/feature-host.js';
import type { Exchange } from '../../../core/journal/exchange.js';
import type { StubSuggestion } from '../../../core/stubs/suggest-stub.js';
import { catchMockwrightError } from '../../../support/errors.js';
import { checkPendingExchange } from '../contract/exchange.js';
import type { OperationIndex } from '../operation-index.js';
import { createExampleResponder, getDefaultStatus, selectOperation } from './example-responder.js';

/** Provides `replyWithExample()`, and adapts the stub that a failure suggests to the documents. */
export function attachStubSupport(
  host: FeatureHost,
  getOperations: () => OperationIndex | undefined,
): void {
  host.getFeatureState(createExampleProvider).createResponder = (route, example) =>
    createExampleResponder(host, getOperations() as OperationIndex, route, example);
  host.events.on('suggest', (exchange, suggestion) => {
    const operations = getOperations();
    // With a schema that cannot be evaluated, the default suggestion remains.
    if (operations?.hasOperations)
      catchMockwrightError(() => adaptSuggestion(operations, exchange, suggestion));
  });
}

function adaptSuggestion(
  operations: OperationIndex,
  exchange: Exchange,
  suggestion: StubSuggestion,
): void {
  suggestion.requestViolation = checkPendingExchange(operations, exchange, undefined);
  const operation = selectOperation(operations, exchange.request);
  if (operation) suggestion.replyCall = `replyWithExample(${getDefaultStatus(operation)})`;
}
