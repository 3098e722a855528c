import * as v from 'valibot';
import type { MockController } from '../../control/controller.js';

export interface ToolContext {
  controller: MockController;
  /** Self-reported by the client, and not authenticated. */
  clientName: string;
  /** Whether the client may call a tool whose `effect` is not `read`. */
  canEdit: boolean;
  /** Aborts when the client cancels or disconnects, or the mock stops. */
  signal: AbortSignal;
}

/** The source of a tool's JSON Schema, validation, annotations, role check and documentation. */
export interface Tool<Input extends v.ObjectEntries = v.ObjectEntries> {
  name: string;
  /** Tells a model when to use the tool, and where a change is stored. */
  description: string;
  /** `destructive` replaces or removes data. Any value except `read` requires the edit role. */
  effect: 'read' | 'write' | 'destructive';
  /** Whether the tool may connect to another host. Sent as `openWorldHint`. */
  usesNetwork?: boolean;
  /** Whether the JSON result is also sent as `structuredContent`. */
  hasStructuredContent?: boolean;
  /** The schema of each argument, with a `v.description`. */
  input: Input;
  /** Returns JSON data or an `ImageResult`. The client receives a thrown `MockwrightError`'s message. */
  run(args: v.InferOutput<v.ObjectSchema<Input, undefined>>, context: ToolContext): unknown;
}

export function defineTool<const Input extends v.ObjectEntries>(tool: Tool<Input>): Tool {
  return tool;
}

/** A result that is sent as image content, followed by `details` as text content. */
export class ImageResult {
  readonly bytes: Buffer;
  readonly mimeType: string;
  readonly details: unknown;

  constructor(bytes: Buffer, mimeType: string, details?: unknown) {
    this.bytes = bytes;
    this.mimeType = mimeType;
    this.details = details;
  }
}

export const dryRunArgument = v.optional(
  v.pipe(
    v.boolean(),
    v.description('True, the default, previews and changes nothing. Pass false to apply.'),
  ),
  true,
);

export function createDryRunResult(toolName: string, fields: object): object {
  return { dryRun: true, ...fields, toApply: `Call ${toolName} again with "dryRun": false.` };
}

/** Returns the result fields that say whether a change is written to `file` or only to memory. */
export function getDestinationFields({ file }: { file: string | undefined }): object {
  return file === undefined ? { landed: 'memory' } : { landed: 'files', file };
}
