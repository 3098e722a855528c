import { Namespace, parse, Service, Type } from 'protobufjs';
import type { ReflectionObject, Root } from 'protobufjs';
import { readText } from '../../storage/files.js';
import { FileContentError, getErrorMessage } from '../../support/errors.js';
import { formatQuotedList } from '../../support/text.js';
import type { SchemaFile } from './schema-files.js';
import { listMethods } from './schema.js';
import type { GrpcMethod } from './schema.js';
import { addBundledImport, createCommonRoot, isBundledFile } from './well-known-types.js';

/** `parse` copies this undeclared property into each definition. */
const parser = parse as typeof parse & { filename: string | null };

/**
 * Parses all of `files` into one namespace, so an import needs no search path. A missing import is
 * an error only if a type from it is used: most define options, which the mock does not read.
 */
export function loadProtoFiles(files: readonly SchemaFile[]): GrpcMethod[] {
  const root = createCommonRoot();
  const filesByLabel = new Map(files.map((file) => [file.label, file]));
  const importsByLabel = new Map(
    files
      .filter(({ name }) => !isBundledFile(name))
      .map((file) => [file.label, parseFile(root, file)]),
  );
  for (const importPath of new Set([...importsByLabel.values()].flat()))
    addBundledImport(root, importPath);
  for (const extension of root.deferred.splice(0)) extension.parent?.remove(extension);
  try {
    root.resolveAll();
  } catch (error) {
    const [definition, cause] = findUnresolvedDefinition(root) ?? [root, error];
    const file = definition.filename ?? definition.parent?.filename ?? files[0]?.label ?? '';
    const missingImports = (importsByLabel.get(file) ?? []).filter(
      (path) => !isBundledFile(path) && !files.some(({ name }) => name.endsWith(path)),
    );
    const advice =
      missingImports.length > 0
        ? `Copy these imports into <root>/grpc: ${formatQuotedList(missingImports)}.`
        : 'Correct the name, or add the file that defines it to <root>/grpc.';
    throw new FileContentError(
      { file },
      `${definition.fullName.slice(1)} cannot be resolved: ${getErrorMessage(cause)}. ${advice}`,
    );
  }
  return listMethods(root, ({ filename }) => filesByLabel.get(filename ?? '') as SchemaFile);
}

/** Returns the import paths of `file`. */
function parseFile(root: Root, { path, label }: SchemaFile): string[] {
  const text = readText(path, label);
  try {
    parser.filename = label;
    return parse(text, root).imports ?? [];
  } catch (error) {
    throw new FileContentError(
      { file: label },
      `The file is not valid Protocol Buffers: ${getErrorMessage(error).replace(`${label}, `, '')}.`,
    );
  } finally {
    parser.filename = null;
  }
}

/** The error of `resolveAll` does not say which field or method has the unknown type. */
function findUnresolvedDefinition(
  namespace: Namespace,
): [definition: ReflectionObject, error: unknown] | undefined {
  const definitions = [
    ...(namespace instanceof Type ? namespace.fieldsArray : []),
    ...(namespace instanceof Service ? namespace.methodsArray : []),
  ];
  for (const definition of definitions) {
    try {
      definition.resolve();
    } catch (error) {
      return [definition, error];
    }
  }
  return namespace.nestedArray
    .values()
    .map((member) => (member instanceof Namespace ? findUnresolvedDefinition(member) : undefined))
    .find(Boolean);
}
