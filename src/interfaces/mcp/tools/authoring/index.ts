import type { Tool } from '../../tool.js';
import { draftTestTool } from './draft-test.js';
import { diagnoseFailuresTool, listFailedTestsTool, loadFailedTestTool } from './failed-tests.js';
import { explainRequestTool, suggestMappingTool } from './requests.js';

export const authoringTools: readonly Tool[] = [
  diagnoseFailuresTool,
  listFailedTestsTool,
  loadFailedTestTool,
  explainRequestTool,
  suggestMappingTool,
  draftTestTool,
];
