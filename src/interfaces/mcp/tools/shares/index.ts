import type { Tool } from '../../tool.js';
import {
  getErrorsTool,
  getFeedbackTool,
  getScreenshotTool,
  replyToCommentTool,
  resolveCommentTool,
  waitForFeedbackTool,
} from './feedback.js';
import {
  getLogsTool,
  listSharesTool,
  shareTool,
  startShareTool,
  stopShareTool,
} from './publish.js';

/** Declarations only. `--shares` loads the implementation, which a test run never loads. */
export const shareTools: readonly Tool[] = [
  listSharesTool,
  shareTool,
  startShareTool,
  stopShareTool,
  getFeedbackTool,
  resolveCommentTool,
  replyToCommentTool,
  getScreenshotTool,
  getErrorsTool,
  getLogsTool,
  waitForFeedbackTool,
].map((tool) => ({ ...tool, hasStructuredContent: true }));
