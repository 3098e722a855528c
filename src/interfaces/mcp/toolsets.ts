import type { Toolset } from '../../storage/settings/options.js';
import type { Tool } from './tool.js';
import { authoringTools } from './tools/authoring/index.js';
import {
  createMappingTool,
  deleteMappingTool,
  updateMappingTool,
} from './tools/change-mappings.js';
import { cleanupTools } from './tools/cleanup-mappings.js';
import { generateTools } from './tools/generate-mappings.js';
import { getBodyFileTool } from './tools/get-body-file.js';
import { listReceivedRequestsTool } from './tools/list-received-requests.js';
import { listResourceItemsTool } from './tools/list-resource-items.js';
import { getMappingTool, listMappingsTool } from './tools/read-mappings.js';
import { coverageTools } from './tools/report-coverage.js';
import { listScenariosTool, selectScenarioTool } from './tools/scenarios.js';
import { shareTools } from './tools/shares/index.js';
import { verifyMappingMatchesTool } from './tools/verify-mapping-matches.js';
import { webSocketTools } from './tools/websockets.js';

const TOOLSETS: Record<Toolset, readonly Tool[]> = {
  mappings: [
    listMappingsTool,
    getMappingTool,
    getBodyFileTool,
    listReceivedRequestsTool,
    ...coverageTools,
    listScenariosTool,
    listResourceItemsTool,
    verifyMappingMatchesTool,
    createMappingTool,
    updateMappingTool,
    deleteMappingTool,
    selectScenarioTool,
    ...generateTools,
    ...cleanupTools,
  ],
  authoring: authoringTools,
  shares: shareTools,
  websockets: webSocketTools,
};

export function listTools(toolsets: readonly Toolset[]): Tool[] {
  return [...new Set(toolsets)].flatMap((name) => TOOLSETS[name]);
}
