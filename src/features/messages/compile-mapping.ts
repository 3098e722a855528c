import { withSourceLocation } from '../../core/mapping/mapping-source.js';
import type { MappingSource } from '../../core/mapping/mapping-source.js';
import { explainValueMismatch } from '../../core/match/difference.js';
import { createBodyKeys } from '../../core/match/index-keys.js';
import { matchesAll } from '../../core/match/request-matcher.js';
import type { RequestMatcher } from '../../core/match/request-matcher.js';
import { compileRequestPattern } from '../../core/match/request-pattern.js';
import { compileValuePattern } from '../../core/match/value-pattern.js';
import { LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import type {
  MessageAction,
  MessagePattern,
  MessageTrigger,
} from '../../formats/wiremock/message-mapping.js';
import type { RequestPattern, ValuePattern } from '../../formats/wiremock/types.js';
import { isPromise } from '../../support/promises.js';
import type { MaybePromise } from '../../support/promises.js';
import { FieldError, isFieldError } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';
import { requireProtocol } from './channel.js';
import { NORMAL_CLOSE_CODE } from './close-frame.js';
import { compileBody } from './compile-body.js';
import type { Connection } from './connection.js';
import { validateMessageMapping } from './mapping-schema.js';
import type { ActionContext, Channel, CompiledTrigger, MappingStub } from './message-stub.js';
import type { Message } from './message.js';

interface CompiledAction {
  target?: Channel | undefined;
  run(context: ActionContext): MaybePromise<void>;
}

/** Throws a `FieldError` whose path starts with `fieldPath`. */
export function compileChannel(pattern: RequestPattern | undefined, fieldPath: FieldPath): Channel {
  try {
    return { pattern: pattern ?? {}, matchers: compileRequestPattern(pattern ?? {}) };
  } catch (error) {
    if (!isFieldError(error)) throw error;
    throw new FieldError([...fieldPath, ...error.path.slice(1)], error.message, error.code);
  }
}

function compileBodyPattern(
  pattern: ValuePattern | undefined,
  fieldPath: FieldPath,
): RequestMatcher[] {
  if (pattern === undefined) return [];
  const matcher = compileValuePattern(pattern, fieldPath);
  return [
    {
      test: (message) => matcher.test((message as Message).content),
      explainMismatch: (message) =>
        explainValueMismatch(matcher, (message as Message).content, 'body'),
      // The keys read `body`, which an empty message does not have.
      getIndexKeys: () => (matcher.test(new LazyParsedValue('')) ? [] : createBodyKeys(matcher)),
    },
  ];
}

/** Returns matchers for a `Message`. Throws a `FieldError` for an invalid field. */
export function compileMessagePattern({ channel, body }: MessagePattern): RequestMatcher[] {
  return [...compileChannel(channel, ['channel']).matchers, ...compileBodyPattern(body, ['body'])];
}

function compileTrigger(trigger: MessageTrigger): CompiledTrigger {
  if (trigger.type === 'http-stub') {
    const stubId = trigger.stubId.toLowerCase();
    return { type: 'http', matches: ({ stub }) => stub?.id === stubId };
  }
  if (trigger.type === 'http-request') {
    const { matchers } = compileChannel(trigger.requestPattern, ['trigger', 'requestPattern']);
    return { type: 'http', matches: ({ request }) => matchesAll(matchers, request) };
  }
  const { initiatingRequestPattern, protocol } = trigger.channel ?? {};
  const channel = requireProtocol(
    compileChannel(initiatingRequestPattern, ['trigger', 'channel', 'initiatingRequestPattern']),
    protocol,
  );
  if (trigger.type === 'connect') return { type: 'connect', channel };
  const messageChannel = compileChannel(trigger.message?.channel, [
    'trigger',
    'message',
    'channel',
  ]);
  return {
    type: 'message',
    channel: {
      protocol,
      pattern: initiatingRequestPattern ?? messageChannel.pattern,
      matchers: [...channel.matchers, ...messageChannel.matchers],
    },
    matchers: compileBodyPattern(trigger.message?.body, ['trigger', 'message', 'body']),
  };
}

function compileAction(
  action: MessageAction,
  fieldPath: FieldPath,
  triggerPattern: RequestPattern,
): CompiledAction {
  if (action.type === 'delay') return { run: (context) => context.sleep(action.milliseconds) };
  const { channelTarget } = action;
  const target =
    channelTarget?.type === 'request-initiated'
      ? compileChannel(channelTarget.requestPattern, [
          ...fieldPath,
          'channelTarget',
          'requestPattern',
        ])
      : undefined;
  const listRecipients = (context: ActionContext): Connection[] => {
    if (target) return context.listOpenConnections(target);
    return context.connection ? [context.connection] : [];
  };
  if (action.type === 'close') {
    const { code = NORMAL_CLOSE_CODE, reason = '' } = action;
    const closeRecipients = (context: ActionContext): void => {
      for (const connection of listRecipients(context)) context.close(connection, { code, reason });
    };
    return { target, run: closeRecipients };
  }
  const renderBody = compileBody(
    action.message.body,
    [...fieldPath, 'message', 'body'],
    triggerPattern,
    action.transformerParameters,
  );
  const sendToRecipients = (context: ActionContext): void => {
    const frame = renderBody(context);
    for (const connection of listRecipients(context)) context.send(connection, frame);
  };
  return { target, run: sendToRecipients };
}

/** Runs synchronously up to the first delay. */
function runActions(
  actions: readonly CompiledAction[],
  context: ActionContext,
): MaybePromise<void> {
  for (const [index, action] of actions.entries()) {
    const result = action.run(context);
    if (isPromise(result))
      return result.then(() =>
        context.isCancelled ? undefined : runActions(actions.slice(index + 1), context),
      );
  }
  return undefined;
}

/** Validates and compiles `value`. `createId` returns the ID of a mapping that declares none. */
export function compileMessageMapping(
  value: unknown,
  source: MappingSource,
  createId: () => string,
): MappingStub {
  return withSourceLocation(source, () => {
    const mapping = validateMessageMapping(value);
    const trigger = compileTrigger(mapping.trigger ?? {});
    const triggerChannel = trigger.type === 'http' ? undefined : trigger.channel;
    const triggerPattern =
      mapping.trigger?.type === 'http-request'
        ? mapping.trigger.requestPattern
        : (triggerChannel?.pattern ?? {});
    const actions = (mapping.actions ?? []).map((action, index) =>
      compileAction(action, ['actions', index], triggerPattern),
    );
    return {
      id: mapping.id?.toLowerCase() ?? createId(),
      source,
      mapping,
      trigger,
      channels: [triggerChannel, ...actions.map(({ target }) => target)].filter(
        (channel) => channel !== undefined,
      ),
      run: (context) => runActions(actions, context),
    };
  });
}
