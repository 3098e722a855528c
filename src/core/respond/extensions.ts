import type { ServeEventAction, StubMapping } from '../../formats/wiremock/types.js';
import { suggestNearestName } from '../../support/text.js';
import type { FieldPath } from '../../support/validation.js';

const TEMPLATE_TRANSFORMER = 'response-template';
/**
 * Spring Cloud Contract lists this in every stub, but it names a matcher and transforms nothing.
 */
const NO_OP_TRANSFORMER = 'spring-cloud-contract';
const WEBHOOK_ACTION_NAME = 'webhook';

/**
 * `mapping` requires the transformer, `all` is WireMock's global templating, and `never` is for
 * builder stubs.
 */
export type TemplatingMode = 'mapping' | 'all' | 'never';

export function isTemplated({ response }: StubMapping, templating: TemplatingMode): boolean {
  if (templating !== 'mapping') return templating === 'all';
  return response.transformers?.includes(TEMPLATE_TRANSFORMER) === true;
}

export interface LocatedAction extends ServeEventAction {
  path: FieldPath;
  parametersPath: FieldPath;
}

/**
 * `postServeActions` is an array, or in WireMock's legacy format an object of parameters by action
 * name.
 */
function listServeEventActions(mapping: StubMapping): LocatedAction[] {
  return (['postServeActions', 'serveEventListeners'] as const).flatMap((field) => {
    const actions = mapping[field] ?? [];
    if (Array.isArray(actions)) {
      return actions.map((action, index) => ({
        ...action,
        path: [field, index],
        parametersPath: [field, index, 'parameters'],
      }));
    }
    return Object.entries(actions).map(([name, parameters]): LocatedAction => {
      return { name, parameters, path: [field, name], parametersPath: [field, name] };
    });
  });
}

/**
 * WireMock sends webhooks only in `AFTER_COMPLETE`, so an action limited to other `requestPhases`
 * is omitted.
 */
export function listWebhookActions(mapping: StubMapping): LocatedAction[] {
  return listServeEventActions(mapping).filter(
    ({ name, requestPhases }) =>
      name === WEBHOOK_ACTION_NAME &&
      (!requestPhases?.length || requestPhases.includes('AFTER_COMPLETE')),
  );
}

export interface UnknownExtension {
  kind: 'unknown-transformer' | 'unknown-extension';
  path: FieldPath;
  message: string;
}

/** Returns the transformers and listeners of `mapping` that would require a Java extension. */
export function findUnknownExtensions(mapping: StubMapping): UnknownExtension[] {
  const transformers = (mapping.response.transformers ?? []).flatMap(
    (name, index): UnknownExtension[] => {
      if (name === TEMPLATE_TRANSFORMER || name === NO_OP_TRANSFORMER) return [];
      const message = describeUnknownExtension('transformer', name, TEMPLATE_TRANSFORMER);
      return [{ kind: 'unknown-transformer', path: ['response', 'transformers', index], message }];
    },
  );
  const listeners = listServeEventActions(mapping)
    .filter(({ name }) => name !== WEBHOOK_ACTION_NAME)
    .map(({ name, path }): UnknownExtension => {
      return {
        kind: 'unknown-extension',
        path,
        message: describeUnknownExtension('action', name, WEBHOOK_ACTION_NAME),
      };
    });
  return [...transformers, ...listeners];
}

function describeUnknownExtension(kind: string, name: string, builtInName: string): string {
  const advice =
    suggestNearestName(name, [builtInName]) ||
    ' Remove it, or compute the response with reply(fn).';
  return `The ${kind} "${name}" is not built in, and Java extensions cannot run.${advice}`;
}
