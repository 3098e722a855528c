import type { FeatureHost } from '../../control/feature-host.js';
import type { ProtocolHandler } from '../../control/protocol-adapter.js';
import { MockRequest } from '../../core/match/mock-request.js';
import type { HandlerResult, RequestContext } from '../../core/request-context.js';
import { hasGrpcHeaders, isDecodedMessage } from '../../formats/grpc.js';
import { maskAndTruncate } from '../../support/mask.js';
import { escapeControlCharacters } from '../../support/text.js';
import { Call, createEmptyReply } from './call.js';
import { handleCall, hasStubForRoute, toHandlerResult } from './handle-call.js';
import { getSchema } from './schema-state.js';
import { getMethodName } from './schema.js';
import { createStatus } from './status.js';
import { detectWireFormat } from './wire-format.js';
import type { WireFormat } from './wire-format.js';

/** Returns `undefined` if `request` is to be matched as plain HTTP. */
export function findCallHandler(
  host: FeatureHost,
  request: MockRequest,
): ProtocolHandler | undefined {
  const format = detectWireFormat(request);
  if (!format || isDecodedMessage(request.rawHeaders)) return undefined;
  const schema = getSchema(host);
  const method = schema.findMethod(request.path);
  if (!method && !hasGrpcHeaders(request.rawHeaders)) return undefined;
  const { protocol } = format;
  const canStreamBody = protocol !== 'grpc-web-text' && protocol !== 'connect-unary';
  if (method) {
    return {
      needsBodyStream: canStreamBody && method.isClientStreaming,
      hasStub() {
        const { rawHeaders, scheme } = request;
        const route = new MockRequest({ method: 'POST', url: method.path, rawHeaders, scheme });
        return hasStubForRoute(host, route);
      },
      handleRequest: (context) => handleCall(new Call(host, method, format, request, context)),
    };
  }
  // Without a schema, a stub or a recorder can still treat the messages as bytes or JSON.
  const expectsSchema = schema.methods.size > 0 && host.settings.record === undefined;
  if ((protocol !== 'grpc' && !expectsSchema) || hasStubForRoute(host, request)) return undefined;
  return {
    needsBodyStream: canStreamBody,
    hasStub: () => false,
    handleRequest: (context) => rejectUnknownMethod(host, request, format, context),
  };
}

function rejectUnknownMethod(
  host: FeatureHost,
  request: MockRequest,
  format: WireFormat,
  context: RequestContext,
): HandlerResult {
  const name = getMethodName(request.path);
  const label = escapeControlCharacters(maskAndTruncate(name, 300));
  host.journalRequest(request, context, true);
  const reason = getSchema(host).describeUnknownMethod(name);
  host.reportFailure('unmatched', `The app called "${label}", which ${reason}`);
  const status = createStatus('UNIMPLEMENTED', `The mock has no definition of ${label}.`);
  return toHandlerResult(host, request, format, createEmptyReply(status));
}
