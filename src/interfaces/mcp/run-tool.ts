import { homedir } from 'node:os';
import { dirname, sep } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/server';
import * as v from 'valibot';
import { stringifyExact } from '../../formats/json/exact-json.js';
import { describeFileError } from '../../storage/files.js';
import { isMockwrightError, isSystemError, MockwrightError } from '../../support/errors.js';
import { log } from '../../support/log.js';
import { suggestNearestName } from '../../support/text.js';
import { createStrictObjectSchema, findFieldError, formatPath } from '../../support/validation.js';
import type { FieldError } from '../../support/validation.js';
import { describeMissingEditRole } from '../access/access-guard.js';
import { ImageResult } from './tool.js';
import type { Tool, ToolContext } from './tool.js';

/** Never throws: each error becomes a result with `isError: true`, which the model can act on. */
export async function runTool(
  tool: Tool,
  args: Record<string, unknown>,
  context: ToolContext,
): Promise<CallToolResult> {
  if (tool.effect !== 'read' && !context.canEdit)
    return createErrorResult(describeMissingEditRole(`Tool '${tool.name}'`));
  try {
    return toCallToolResult(tool, await tool.run(parseArguments(tool, args), context));
  } catch (error) {
    if (context.signal.aborted) return createErrorResult(`Tool '${tool.name}' was cancelled.`);
    const { root } = context.controller.lifecycle.getStatus();
    return createErrorResult(redactHostPaths(describeToolError(tool, error), root));
  }
}

export function createErrorResult(text: string): CallToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}

function toCallToolResult({ hasStructuredContent }: Tool, value: unknown): CallToolResult {
  const toTextContent = (data: unknown): CallToolResult['content'] =>
    data === undefined ? [] : [{ type: 'text', text: stringifyExact(data) }];
  if (value instanceof ImageResult) {
    const { bytes, mimeType, details } = value;
    const data = bytes.toString('base64');
    return {
      content: [{ type: 'image', data, mimeType }, ...toTextContent(details)],
      isError: false,
    };
  }
  return {
    content: toTextContent(value ?? {}),
    ...(hasStructuredContent && { structuredContent: value }),
    isError: false,
  };
}

function parseArguments(tool: Tool, args: Record<string, unknown>): Record<string, unknown> {
  // Some models send `null` for each argument that they intend to omit.
  const input = Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  const schema = createStrictObjectSchema(tool.input);
  const { success, output } = v.safeParse(schema, input, { abortEarly: true });
  if (success) return output;
  const error = findFieldError(schema, input, [], 'argument') as FieldError;
  throw new MockwrightError(
    Object.hasOwn(tool.input, error.path[0] ?? '')
      ? `Argument '${formatPath(error.path)}' ${error.message}`
      : describeUnknownArgument(tool, String(error.path[0])),
  );
}

function describeUnknownArgument({ name, input }: Tool, argumentName: string): string {
  const knownNames = Object.keys(input);
  const hint =
    suggestNearestName(argumentName, knownNames) || ` It takes ${knownNames.join(', ') || 'none'}.`;
  return `Argument '${argumentName}' is not one of ${name}.${hint}`;
}

/** The text reaches a model provider, so only a `MockwrightError` message is returned verbatim. */
function describeToolError({ name }: Tool, error: unknown): string {
  const cause = isMockwrightError(error) ? error.cause : error;
  if (isMockwrightError(error) && !isSystemError(cause)) return error.message;
  log('ERROR', `Tool '${name}' failed: ${(cause as Error | undefined)?.stack ?? String(cause)}`);
  const reason = isMockwrightError(error) ? error.message : `${getErrorReason(error)}.`;
  return `Tool '${name}' failed: ${reason} The cause is in the mockwright log.`;
}

function getErrorReason(error: unknown): string {
  if (!isSystemError(error)) return (error as Error | undefined)?.name ?? typeof error;
  return describeFileError(error).replace(/^./, (letter) => letter.toUpperCase());
}

/** An error message may quote an argument, which may be an absolute path on this machine. */
function redactHostPaths(text: string, root: string | undefined): string {
  return [root && dirname(root), process.cwd(), homedir()]
    .filter((path): path is string => path !== undefined && dirname(path) !== path)
    .toSorted((left, right) => right.length - left.length)
    .reduce((result, directory) => result.replaceAll(directory + sep, `…${sep}`), text);
}
