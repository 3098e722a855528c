import { getDisplayedOrigin } from '../../core/journal/describe-request.js';
import type { Exchange } from '../../core/journal/exchange.js';
import { describeSource } from '../../core/mapping/mapping-source.js';
import { detectGraphqlOperation } from '../../core/match/detect-graphql-operation.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { GRPC_STATUS_NAMES } from '../../formats/grpc.js';
import { describeRoute } from '../../formats/wiremock/describe-route.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { isText } from '../../support/bytes.js';
import { catchMockwrightError } from '../../support/errors.js';
import { getHeaderValues } from '../../support/headers.js';
import { formatBytes, LIMITS } from '../../support/limits.js';
import { truncate } from '../../support/text.js';
import type { SecretMasker } from '../authoring/secret-masker.js';
import { MessageEntry } from '../messages/message-journal.js';
import type { Message } from '../messages/message.js';
import type { TrafficRow } from './types.js';

const MAX_SUMMARIZED_MESSAGE_BYTES = 4096;

/** Not masked. */
export function getMappingLabel({ name, request }: StubMapping): string {
  return name ?? describeRoute(request);
}

/** Returns a function that summarizes an entry. It masks a text that repeats only once. */
export function createRowBuilder(
  secrets: SecretMasker,
): (exchange: Exchange, sequenceNumber: number) => TrafficRow {
  const maskedTexts = new Map<string, string>();
  const formatText = (text: string): string =>
    maskedTexts.getOrInsertComputed(text, () =>
      truncate(secrets.mask(text), LIMITS.inspectorRowCharacters),
    );
  return (exchange, sequenceNumber) => {
    const { id, receivedAt, request, result, duration, scenario, stub, isUnmatched } = exchange;
    const messageEntry = exchange instanceof MessageEntry ? exchange : undefined;
    const summary = messageEntry
      ? summarizeMessage(messageEntry.message)
      : findOperationName(request);
    const messageStub = messageEntry?.messageStub;
    const mappingLabel = messageStub
      ? (messageStub.mapping?.name ?? describeSource(messageStub.source))
      : stub && getMappingLabel(stub.mapping);
    return {
      id,
      sequenceNumber,
      receivedAt,
      direction: messageEntry?.direction,
      method: request.method,
      url: formatText(getDisplayedOrigin(request) + request.url),
      summary: summary && formatText(summary),
      ...(result?.fault ? { fault: result.fault } : { status: result?.status }),
      grpcError: findGrpcError(exchange),
      duration,
      scenario,
      mappingLabel: mappingLabel && formatText(mappingLabel),
      isUnmatched,
      hasViolation: exchange.violation !== undefined,
    };
  };
}

function findGrpcError({ result }: Exchange): string | undefined {
  if (!result || result.fault) return undefined;
  const [name] = getHeaderValues(result.headers, 'grpc-status-name');
  return GRPC_STATUS_NAMES.find((candidate) => candidate === name && name !== 'OK');
}

function findOperationName(request: MockRequest): string | undefined {
  if (request.bodyByteCount > LIMITS.savedBodyBytes) return undefined;
  const name = catchMockwrightError(() => detectGraphqlOperation(request))?.operationName;
  // The journal does not count parsed values toward its size limit.
  request.clearParsedValues();
  return name;
}

/** A long message is not truncated, because that could split a secret before it is masked. */
function summarizeMessage({ rawBody }: Message): string {
  return rawBody.length <= MAX_SUMMARIZED_MESSAGE_BYTES && isText(rawBody)
    ? rawBody.toString()
    : formatBytes(rawBody.length);
}
