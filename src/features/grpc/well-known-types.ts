import { common, Root } from 'protobufjs';
import type { INamespace } from 'protobufjs';
import api from 'protobufjs/google/protobuf/api.json';
import descriptor from 'protobufjs/google/protobuf/descriptor.json';
import sourceContext from 'protobufjs/google/protobuf/source_context.json';
import type from 'protobufjs/google/protobuf/type.json';

interface BundledFile {
  nested: { google: { nested: { protobuf: INamespace } } };
}

/** The files whose types have a JSON form of their own. Every schema has them. */
export const COMMON_FILE_NAMES: readonly string[] = [
  'any',
  'duration',
  'empty',
  'field_mask',
  'struct',
  'timestamp',
  'wrappers',
].map((name) => `google/protobuf/${name}.proto`);

/** These are large or rare, so a schema has them only if it imports them. */
const OPTIONAL_FILES = new Map<string, unknown>([
  ['google/protobuf/api.proto', api],
  ['google/protobuf/descriptor.proto', descriptor],
  ['google/protobuf/source_context.proto', sourceContext],
  ['google/protobuf/type.proto', type],
]);

/** Whether `name` ends in the import path of a file that the package contains. */
export function isBundledFile(name: string): boolean {
  const importPath = /google\/protobuf\/\w+\.proto$/.exec(name)?.[0] ?? '';
  return COMMON_FILE_NAMES.includes(importPath) || OPTIONAL_FILES.has(importPath);
}

export function createCommonRoot(): Root {
  const root = new Root();
  for (const name of COMMON_FILE_NAMES) root.addJSON(common.get(name)?.nested ?? {});
  return root;
}

/** Adds the types of `importPath` that `root` lacks, if it is a bundled file. */
export function addBundledImport(root: Root, importPath: string): void {
  const file = OPTIONAL_FILES.get(importPath) as BundledFile | undefined;
  const types = file?.nested.google.nested.protobuf.nested ?? {};
  const namespace = root.define('google.protobuf');
  for (const [name, definition] of Object.entries(types))
    if (!namespace.get(name)) namespace.addJSON({ [name]: definition });
}
