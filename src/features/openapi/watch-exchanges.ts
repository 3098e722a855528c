import type { FeatureHost } from '../../control/feature-host.js';
import { formatRequestLine } from '../../core/journal/describe-request.js';
import type { Exchange } from '../../core/journal/exchange.js';
import type { ResponseResult } from '../../core/respond/response.js';
import { getErrorMessage } from '../../support/errors.js';
import { maskText } from '../../support/mask.js';
import { isPromise } from '../../support/promises.js';
import { checkExchange, checkPendingExchange } from './contract/exchange.js';
import { isExempt } from './contract/exempt.js';
import type { OperationIndex } from './operation-index.js';

/**
 * Reports the contract violations of each exchange once. A response is checked when it is sent. The
 * request of a deferred exchange is checked earlier, because its response may never be sent.
 */
export function watchExchanges(
  host: FeatureHost,
  getOperations: () => OperationIndex | undefined,
): void {
  const reportedExchanges = new WeakSet<Exchange>();
  /** The exchanges whose status is unknown, because a `reply(fn)` or a proxy is still running. */
  const unresolvedExchanges = new Set<Exchange>();
  const reportViolations = (
    exchange: Exchange,
    result: ResponseResult | undefined,
    check: (operations: OperationIndex) => string | undefined,
  ): void => {
    const operations = getOperations();
    if (!operations?.hasOperations || exchange.isUnmatched || reportedExchanges.has(exchange))
      return;
    if (result?.fault || isExempt(exchange.stub?.mapping, result?.status)) return;
    try {
      const message = check(operations);
      if (message === undefined) return;
      exchange.violation = message;
      host.reportFailure('contract', message);
    } catch (error) {
      host.reportFailure(
        'error',
        `${formatRequestLine(exchange.request)} cannot be validated against its contract. ${maskText(getErrorMessage(error))}`,
      );
    }
    reportedExchanges.add(exchange);
  };
  const reportInvalidRequest = (exchange: Exchange, result?: ResponseResult): void => {
    if (!unresolvedExchanges.delete(exchange) || result?.fault) return;
    reportViolations(exchange, result, (operations) =>
      checkPendingExchange(operations, exchange, result),
    );
  };
  host.events.on('response', (exchange) => {
    const { result } = exchange;
    if (result && !result.fault)
      reportViolations(exchange, result, (operations) =>
        checkExchange(operations, exchange, result),
      );
  });
  host.events.on('streamComplete', (exchange) => {
    const { result } = exchange;
    if (result && !result.fault)
      reportViolations(exchange, result, (operations) =>
        checkExchange(operations, exchange, { ...result, chunks: undefined }),
      );
  });
  host.events.on('defer', (exchange, pendingResult, signal) => {
    unresolvedExchanges.add(exchange);
    if (!isPromise(pendingResult)) return reportInvalidRequest(exchange, pendingResult);
    pendingResult.then(
      (result) => reportInvalidRequest(exchange, result),
      // Unless the client has disconnected, the engine responds 500 and reports the error.
      () =>
        signal.aborted ? reportInvalidRequest(exchange) : unresolvedExchanges.delete(exchange),
    );
  });
  host.events.on('beforeVerify', () => {
    for (const exchange of unresolvedExchanges) reportInvalidRequest(exchange);
  });
  host.events.on('reset', () => unresolvedExchanges.clear());
}
