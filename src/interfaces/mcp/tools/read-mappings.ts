import * as v from 'valibot';
import type { StubRecord } from '../../../control/records.js';
import { listBodyFields } from '../../../core/mapping/response-body.js';
import { getInlineBody } from '../../../core/respond/static-responder.js';
import { maskPattern, summarizeBody } from '../../../features/authoring/masked-values.js';
import { LazyParsedValue } from '../../../formats/lazy-parsed-value.js';
import type { ResponseDefinition, StubMapping } from '../../../formats/wiremock/types.js';
import { LIMITS } from '../../../support/limits.js';
import { maskText } from '../../../support/mask.js';
import { defineTool } from '../tool.js';
import { defineIntegerArgument, defineStringArgument, mappingIdArgument } from './arguments.js';

export const listMappingsTool = defineTool({
  name: 'list_mappings',
  description:
    'Lists the HTTP mappings that the selected scenario serves, in order of precedence, ' +
    'with their request matchers and a summary of each response. Start here to find an id. ' +
    'Credentials are masked. Long values are truncated, so call get_mapping before you edit one. Narrow a long list with search or limit.',
  effect: 'read',
  input: {
    search: v.optional(
      defineStringArgument('Only mappings whose method and URL, name or file contain this text.'),
    ),
    limit: v.optional(
      defineIntegerArgument(1, 'The maximum number of mappings to return. Omit for all.'),
    ),
    offset: v.optional(defineIntegerArgument(0, 'The number of mappings to skip.'), 0),
  },
  run({ search, limit = Infinity, offset }, { controller }) {
    const { totalCount, mappings } = controller.mappings.listMappings(
      { search },
      { offset, limit },
    );
    const end = offset + limit;
    return {
      scenario: controller.lifecycle.getStatus().selectedScenario,
      total: totalCount,
      ...(end < totalCount && { nextOffset: end }),
      mappings: mappings.map(summarizeStub),
    };
  },
});

export const getMappingTool = defineTool({
  name: 'get_mapping',
  description:
    'Returns one complete mapping, in the format that create_mapping and update_mapping accept. An inline body is not truncated. Credentials are masked; update_mapping preserves each one whose mask stays in place. ' +
    'A bodyFileName means that the body is stored in that file, which get_body_file reads.',
  effect: 'read',
  input: { id: mappingIdArgument },
  run: ({ id }, { controller }) => toEditableMapping(controller.mappings.getMapping(id)),
});

/** Masks the secrets in a mapping, which `update_mapping` restores, and truncates nothing. */
export function toEditableMapping({
  id,
  mapping,
}: Pick<StubRecord, 'id' | 'mapping'>): StubMapping {
  return Object.assign({ id }, maskPattern(mapping, Infinity) as StubMapping, { id });
}

function summarizeStub({ id, mapping, sourceLabel, inheritedFrom, times }: StubRecord): object {
  const { name, priority, scenarioName, requiredScenarioState, newScenarioState } = mapping;
  return {
    id,
    name,
    source: sourceLabel,
    inheritedFrom,
    priority,
    times,
    scenarioName,
    requiredScenarioState,
    newScenarioState,
    request: maskPattern(mapping.request, LIMITS.mcpListedCharacters),
    response: summarizeResponse(mapping.response),
  };
}

function summarizeResponse(response: ResponseDefinition): object {
  const { status = 200, fault, bodyFileName, proxyBaseUrl, fixedDelayMilliseconds } = response;
  if (fault) return { fault };
  if (proxyBaseUrl) return { proxyBaseUrl: maskText(proxyBaseUrl) };
  const isInline = listBodyFields(response).some((field) => field !== 'bodyFileName');
  const body = summarizeBody(
    isInline ? new LazyParsedValue(getInlineBody(response)) : undefined,
    LIMITS.mcpSummaryCharacters,
  );
  return { status, bodyFileName, ...body, fixedDelayMilliseconds };
}
