import * as v from 'valibot';
import type { DelayDistribution, StubMapping } from '../../formats/wiremock/types.js';
import { sleep } from '../../support/clock.js';
import { getErrorMessage, MockwrightError } from '../../support/errors.js';
import { hasHeader, toHeaderPairs } from '../../support/headers.js';
import { mapValues, toArray } from '../../support/objects.js';
import {
  assertShape,
  describeFieldError,
  formatPath,
  isFieldError,
} from '../../support/validation.js';
import { delayDistributionSchema } from '../mapping/schema.js';
import { sampleDelay } from './delay.js';
import { listWebhookActions } from './extensions.js';
import type { LocatedAction } from './extensions.js';
import { parseHttpUrl, sendOutboundRequest } from './outbound-request.js';
import type { OutboundRequest } from './outbound-request.js';
import type { Responder, ResponderContext } from './response.js';
import {
  compileFieldTemplate,
  compileHeaderTemplates,
  createModelBuilder,
} from './template/field-template.js';

type WebhookHeaderValue = string | number | boolean;

interface WebhookParameters {
  url: string;
  method?: string | null;
  headers?: Record<string, WebhookHeaderValue | WebhookHeaderValue[]> | null;
  body?: string | null;
  base64Body?: string | null;
  delay?: DelayDistribution | null;
}

const headerValueSchema = v.union([v.string(), v.number(), v.boolean()]);

/** Additional parameters are allowed, since templates can read them from `parameters`. */
const parametersSchema = v.looseObject({
  url: v.string(),
  method: v.nullish(v.string()),
  headers: v.nullish(
    v.record(v.string(), v.union([headerValueSchema, v.array(headerValueSchema)])),
  ),
  body: v.nullish(v.string()),
  base64Body: v.nullish(v.string()),
  delay: v.nullish(delayDistributionSchema),
});

/** Throws a `FieldError` if `parameters` is invalid. */
export function parseWebhookParameters({
  parameters,
  parametersPath,
}: LocatedAction): WebhookParameters {
  assertShape(parametersSchema, { url: undefined, ...parameters }, parametersPath);
  return parameters as unknown as WebhookParameters;
}

/**
 * Sends each webhook after the response. A failed webhook fails the test, but does not affect the
 * response.
 */
export function withWebhooks(respond: Responder, mapping: StubMapping): Responder {
  const webhooks = listWebhookActions(mapping).map((action) => compileWebhook(action, mapping));
  // Must be async: only for a promise does `handleRequest` abort `signal` when the exchange ends.
  return async (context) => {
    const { signal, resetSignal } = context;
    const sendWebhooks = (): void => {
      for (const sendWebhook of webhooks)
        void runUntilReset(resetSignal, (abortSignal) => sendWebhook(context, abortSignal));
    };
    const result = await respond(context);
    signal.addEventListener('abort', sendWebhooks, { once: true });
    return result;
  };
}

type WebhookSender = (context: ResponderContext, signal: AbortSignal) => Promise<void>;

function compileWebhook(action: LocatedAction, mapping: StubMapping): WebhookSender {
  let buildRequest: ReturnType<typeof createWebhookRequestBuilder> | undefined;
  return async (context, signal) => {
    try {
      const parameters = parseWebhookParameters(action);
      const request = (buildRequest ??= createWebhookRequestBuilder(parameters, action, mapping))(
        context,
      );
      await sleep(parameters.delay ? sampleDelay(parameters.delay) : 0, signal);
      // The response is unused, and an infinite body must not keep the connection open.
      (await sendOutboundRequest({ ...request, signal })).destroy();
    } catch (error) {
      if (signal.aborted) return;
      const reason = isFieldError(error) ? describeFieldError(error) : getErrorMessage(error);
      context.reportError(
        new MockwrightError(`The mapping's webhook was not delivered. ${reason}`),
      );
    }
  };
}

function createWebhookRequestBuilder(
  parameters: WebhookParameters,
  { parametersPath }: LocatedAction,
  { request }: StubMapping,
): (context: ResponderContext) => Omit<OutboundRequest, 'signal'> {
  const formatParameterPath = (name: string): string => formatPath([...parametersPath, name]);
  const buildModel = createModelBuilder('originalRequest', request, parameters);
  const renderUrl = compileFieldTemplate(formatParameterPath('url'), parameters.url);
  const renderMethod = compileFieldTemplate(
    formatParameterPath('method'),
    parameters.method ?? 'GET',
  );
  const renderBody =
    typeof parameters.body === 'string' &&
    compileFieldTemplate(formatParameterPath('body'), parameters.body);
  const renderHeaders = compileHeaderTemplates(
    formatParameterPath('headers'),
    mapValues(parameters.headers ?? {}, (values) => toArray(values).map(String)),
  );
  return (context) => {
    const model = buildModel(context);
    const url = parseHttpUrl(renderUrl(model, context), formatParameterPath('url'));
    const method = renderMethod(model, context).toUpperCase();
    const declaredHeaders = renderHeaders(model, context);
    const hasBody = ['POST', 'PUT', 'PATCH'].includes(method);
    const body = renderBody
      ? Buffer.from(renderBody(model, context))
      : Buffer.from(parameters.base64Body ?? '', 'base64');
    const headers = [
      ...(hasHeader(declaredHeaders, 'host') ? [] : ['Host', url.host]),
      ...toHeaderPairs(declaredHeaders)
        .filter(([name]) => !/^(content-length|transfer-encoding)$/i.test(name))
        .flat(),
      ...(hasBody ? ['Content-Length', String(body.length)] : []),
    ];
    return { method, url, headers, body: hasBody ? body : Buffer.alloc(0) };
  };
}

/**
 * All webhooks of a mock share one `abort` listener, because Node warns above ten listeners on a
 * signal.
 */
const controllersByResetSignal = new WeakMap<AbortSignal, Set<AbortController>>();

/** Returns an empty set, whose controllers are aborted when `signal` aborts. */
function createAbortGroup(signal: AbortSignal): Set<AbortController> {
  const controllers = new Set<AbortController>();
  signal.addEventListener('abort', () => controllers.forEach((controller) => controller.abort()));
  return controllers;
}

async function runUntilReset(
  resetSignal: AbortSignal,
  task: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  if (resetSignal.aborted) return;
  const controllers = controllersByResetSignal.getOrInsertComputed(resetSignal, createAbortGroup);
  const controller = new AbortController();
  controllers.add(controller);
  await task(controller.signal);
  controllers.delete(controller);
}
