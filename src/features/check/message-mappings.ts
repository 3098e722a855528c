import { inspectTemplates } from '../../core/respond/template/inspect-templates.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { MessageAction, MessageTrigger } from '../../formats/wiremock/message-mapping.js';
import type { RequestPattern } from '../../formats/wiremock/types.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { catchMockwrightError } from '../../support/errors.js';
import type { FieldPath } from '../../support/validation.js';
import { getBodyTemplate } from '../messages/compile-body.js';
import { loadMessageFiles } from '../messages/mapping-files.js';
import type { MappingStub } from '../messages/message-stub.js';
import { createErrorFinding, createStubFinding } from './finding.js';
import type { FieldDiagnostic, Finding } from './finding.js';
import { checkRequestPattern } from './request-rules.js';

export interface MessageCheckResult {
  findings: Finding[];
  mappingCount: number;
  /** The names in `__files` that the message mappings send. */
  bodyFileNames: string[];
}

/** Applies the rules for HTTP mappings to `pattern`, whose first `depth` path segments `fieldPath` replaces. */
function checkPattern(
  pattern: RequestPattern | undefined,
  fieldPath: FieldPath,
  depth: number = 1,
): FieldDiagnostic[] {
  return [...checkRequestPattern(pattern ?? {})].map((diagnostic) => ({
    ...diagnostic,
    field: [...fieldPath, ...diagnostic.field.slice(depth)],
  }));
}

function* checkTrigger(
  trigger: MessageTrigger,
  scenarios: readonly ScenarioView[],
): Generator<FieldDiagnostic> {
  if (trigger.type === 'http-request')
    yield* checkPattern(trigger.requestPattern, ['trigger', 'requestPattern']);
  else if (trigger.type === 'http-stub') {
    if (scenarios.some((scenario) => scenario.getOwnStub(trigger.stubId.toLowerCase()))) return;
    yield {
      rule: 'never-matches',
      field: ['trigger', 'stubId'],
      message:
        'is not the id of any mapping, so this trigger never runs. Correct it, or use an "http-request" trigger.',
    };
  } else {
    yield* checkPattern(trigger.channel?.initiatingRequestPattern, [
      'trigger',
      'channel',
      'initiatingRequestPattern',
    ]);
    const body = trigger.type === 'connect' ? undefined : trigger.message?.body;
    if (body) yield* checkPattern({ bodyPatterns: [body] }, ['trigger', 'message', 'body'], 3);
  }
}

function getBodyFileName(action: MessageAction): string | undefined {
  const body = action.type === 'send' ? action.message.body : '';
  return typeof body === 'string' ? undefined : body.filePath;
}

function* checkAction(
  action: MessageAction,
  fieldPath: FieldPath,
  { trigger }: MappingStub,
  scenario: ScenarioView,
): Generator<FieldDiagnostic> {
  if (action.type === 'delay') return;
  if (action.channelTarget?.type === 'request-initiated')
    yield* checkPattern(action.channelTarget.requestPattern, [
      ...fieldPath,
      'channelTarget',
      'requestPattern',
    ]);
  else if (trigger.type === 'http') {
    yield {
      rule: 'ignored-field',
      field: fieldPath,
      message:
        'has no effect, because an HTTP trigger has no originating connection. Add a "request-initiated" channelTarget.',
    };
  }
  if (action.type === 'close') return;
  const field = [...fieldPath, 'message', 'body'];
  const fileName = getBodyFileName(action);
  if (fileName !== undefined && !catchMockwrightError(() => scenario.findBodyFile(fileName))) {
    yield {
      rule: 'missing-body-file',
      field: [...field, 'filePath'],
      message: `names "${fileName}", which is not in __files. Add the file, or correct the name.`,
    };
  }
  const body = getBodyTemplate(action.message.body);
  if (body === undefined) return;
  for (const { kind, message } of inspectTemplates({ request: {}, response: { body } }, 'all'))
    yield {
      rule: kind === 'random-type' ? kind : 'template',
      field,
      message: `has a template issue: ${message}`,
    };
}

/** Checks the `message-mappings` directory of each of `scenarios`. */
export function checkMessageMappings(scenarios: readonly ScenarioView[]): MessageCheckResult {
  const result: MessageCheckResult = { findings: [], mappingCount: 0, bodyFileNames: [] };
  for (const scenario of scenarios) {
    const { files, errors } = loadMessageFiles(scenario.directory as ScenarioDirectory);
    result.findings.push(...errors.map(({ label, error }) => createErrorFinding(label, error)));
    for (const stub of files.values().flatMap(({ stubs }) => stubs)) {
      const { trigger = {}, actions = [] } = stub.mapping;
      const diagnostics = [
        ...checkTrigger(trigger, scenarios),
        ...actions.flatMap((action, index) => [
          ...checkAction(action, ['actions', index], stub, scenario),
        ]),
      ];
      result.mappingCount++;
      result.findings.push(...diagnostics.map((diagnostic) => createStubFinding(stub, diagnostic)));
      result.bodyFileNames.push(...actions.flatMap((action) => getBodyFileName(action) ?? []));
    }
  }
  return result;
}
