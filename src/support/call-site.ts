import { basename, dirname, isAbsolute, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';

const FRAME_PATTERN = /^\s+at (?:async )?(?:[^(\n]* \()?(.+?):(\d+):\d+\)?$/m;
const MAX_LIBRARY_FRAMES = 100;

/** A captured stack trace. V8 formats `stack` only when it is first read. */
export interface CallSite {
  stack?: string;
}

/** Captures the location of the call to `callee`. */
export function captureCallSite(callee: (...args: never[]) => unknown): CallSite {
  const site: CallSite = {};
  Error.captureStackTrace(site, callee);
  return site;
}

/** Captures the innermost frame above `callee` that is in neither Node nor a dependency. */
export function captureApplicationCallSite(callee: (...args: never[]) => unknown): CallSite {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = MAX_LIBRARY_FRAMES;
  const { stack = '' } = captureCallSite(callee);
  Error.stackTraceLimit = stackTraceLimit;
  const isApplicationFrame = (line: string): boolean =>
    FRAME_PATTERN.test(line) && !/[ (]node:|[\\/]node_modules[\\/]/.test(line);
  return { stack: stack.split('\n').find(isApplicationFrame) ?? '' };
}

function parseFirstFrame(site: CallSite): { file: string; line: string } | undefined {
  const frame = FRAME_PATTERN.exec(site.stack ?? '');
  const [, file, line] = frame ?? [];
  if (!file || !line) return undefined;
  return { file: file.startsWith('file:') ? fileURLToPath(file) : file, line };
}

export function describeCallSite(site: CallSite): string {
  const frame = parseFirstFrame(site);
  return frame ? `${toDisplayPath(frame.file)}:${frame.line}` : 'an unknown line';
}

export function getCallSiteDirectory(site: CallSite): string | undefined {
  const file = parseFirstFrame(site)?.file;
  return file && isAbsolute(file) ? dirname(file) : undefined;
}

/**
 * Returns `path` relative to the working directory, or only its base name if it is outside, so that
 * no absolute host path is exposed.
 */
export function toDisplayPath(path: string): string {
  const relativePath = relative(process.cwd(), path);
  const isOutside = relativePath.split(sep)[0] === '..' || isAbsolute(relativePath);
  return isOutside ? basename(path) : relativePath.replaceAll(sep, '/') || '.';
}
