import * as v from 'valibot';
import { LIMITS } from '../../../support/limits.js';
import { maskAndTruncate, maskText } from '../../../support/mask.js';
import { parseJsonOrUndefined } from '../../../support/json.js';
import { defineTool } from '../tool.js';
import { defineIntegerArgument, defineStringArgument } from './arguments.js';

export const listResourceItemsTool = defineTool({
  name: 'list_resource_items',
  description:
    'Lists the resources of the selected scenario, which are collections that remember what requests create, change and delete. ' +
    'With a path, it also returns the current items of that resource, oldest first. ' +
    'Credentials are masked, and a long item is returned as truncated text.',
  effect: 'read',
  input: {
    path: v.optional(defineStringArgument('The path of one resource, as this tool lists it.')),
    limit: v.optional(
      defineIntegerArgument(1, 'The maximum number of items to return.'),
      LIMITS.mcpListedRequests,
    ),
    offset: v.optional(defineIntegerArgument(0, 'The number of items to skip.'), 0),
  },
  run({ path, limit, offset }, { controller }) {
    const resources = controller.resources
      .listResources()
      .map(({ sourceLabel, ...resource }) => ({ ...resource, source: sourceLabel }));
    if (path === undefined) return { resources };
    const items = controller.resources.listItems(path, { limit, offset });
    const resource = resources.find((candidate) => candidate.path === path);
    return {
      ...resource,
      truncated: offset + items.length < (resource?.itemCount ?? 0),
      items: items.map(maskItem),
    };
  },
});

function maskItem(item: object): unknown {
  const text = JSON.stringify(item);
  if (text.length > LIMITS.mcpListedCharacters)
    return maskAndTruncate(text, LIMITS.mcpListedCharacters);
  const maskedText = maskText(text);
  return parseJsonOrUndefined(maskedText) ?? maskedText;
}
