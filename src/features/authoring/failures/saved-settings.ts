import { resolve } from 'node:path';
import type { OpenapiOption, OpenapiSource } from '../../../storage/settings/openapi-option.js';
import { existsSync } from '../../../support/file-system.js';
import { toArray } from '../../../support/objects.js';
import { getBaseDirectory, toSavedPath } from './files.js';

// A test's `openapi` option is in its runner's configuration, which the MCP server does not read.

/** Makes the paths in `option` relative to the parent of `.mockwright`. */
export function toSavedOpenapiOption(
  option: OpenapiOption | undefined,
  directory: string,
): OpenapiOption | undefined {
  return mapExistingPaths(option, process.cwd(), (path) => toSavedPath(directory, path));
}

export function fromSavedOpenapiOption(
  option: OpenapiOption | undefined,
  directory: string,
): OpenapiOption | undefined {
  return mapExistingPaths(option, getBaseDirectory(directory), (path) => path);
}

/** A path that is not in `baseDirectory` is a name in `<root>/openapi/`, and is preserved. */
function mapExistingPaths(
  option: OpenapiOption | undefined,
  baseDirectory: string,
  convertAbsolutePath: (path: string) => string,
): OpenapiOption | undefined {
  if (!option) return option;
  const convertPath = (path: string): string => {
    const absolutePath = resolve(baseDirectory, path);
    return existsSync(absolutePath) ? convertAbsolutePath(absolutePath) : path;
  };
  return toArray(option).map((source: string | OpenapiSource) =>
    typeof source === 'string'
      ? convertPath(source)
      : {
          ...source,
          ...(source.file && { file: convertPath(source.file) }),
          ...(source.refRoot && { refRoot: convertPath(source.refRoot) }),
        },
  );
}
