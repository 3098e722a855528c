import type { MockController } from '../../../control/controller.js';
import type { Toolset } from '../../../storage/settings/options.js';
import { createBodyTooLargeError } from '../../../support/body-too-large.js';
import { LIMITS } from '../../../support/limits.js';
import { McpDispatcher } from '../dispatcher.js';
import type { DispatchContext } from '../dispatcher.js';
import type { LineHandler } from './stdio.js';

/** Handles stdio lines with a mock in this process. The parent process may call every tool. */
export function createLocalLineHandler(
  controller: MockController,
  toolsets: readonly Toolset[],
  clientName: string,
): LineHandler {
  const dispatcher = new McpDispatcher(toolsets);
  return async (line, signal) => {
    const context: DispatchContext =
      Buffer.byteLength(line) > LIMITS.bodyBytes
        ? { unavailableReason: createBodyTooLargeError().message }
        : { controller, clientName, canEdit: true, signal };
    const { body } = await dispatcher.handleBody(line, context);
    return body;
  };
}
