import { Root } from 'protobufjs';
import { FileDescriptorSet } from 'protobufjs/ext/descriptor.js';
import type { IFileDescriptorProto, IFileDescriptorSet } from 'protobufjs/ext/descriptor.js';
import { readBytes } from '../../storage/files.js';
import { FileContentError, getErrorMessage } from '../../support/errors.js';
import type { SchemaFile } from './schema-files.js';
import { getTypeName, listMethods } from './schema.js';
import type { GrpcMethod } from './schema.js';
import { COMMON_FILE_NAMES, createCommonRoot } from './well-known-types.js';

const COMMAND = 'protoc --include_imports --descriptor_set_out';

/** The sets share one namespace, in which a `.proto` file that several contain counts once. */
export function loadDescriptorSets(files: readonly SchemaFile[]): GrpcMethod[] {
  if (files.length === 0) return [];
  const descriptorsByName = new Map<string, IFileDescriptorProto>();
  const filesByService = new Map<string, SchemaFile>();
  for (const file of files) {
    for (const descriptor of readDescriptors(file)) {
      const { name = '', package: packageName, service = [] } = descriptor;
      if (!COMMON_FILE_NAMES.includes(name)) descriptorsByName.set(name, descriptor);
      for (const { name: serviceName } of service)
        filesByService.set([packageName, serviceName].filter(Boolean).join('.'), file);
    }
  }
  // A set that was built without `--include_imports` lacks the well-known types.
  const commonDescriptors = createCommonRoot().resolveAll().root.toDescriptor('proto3').file;
  const descriptors = [...commonDescriptors, ...descriptorsByName.values()];
  // These define options, which the mock does not read, and their target may be missing.
  for (const descriptor of descriptors) {
    descriptor.extension = descriptor.extension?.filter(
      ({ extendee }) => !extendee?.startsWith('.google.protobuf.'),
    );
  }
  try {
    return listMethods(
      Root.fromDescriptor({ file: descriptors }),
      (service) => filesByService.get(getTypeName(service)) as SchemaFile,
    );
  } catch (error) {
    throw new FileContentError(
      { file: files.map(({ label }) => label).join(', ') },
      `The descriptors cannot be resolved: ${getErrorMessage(error)}. Create them with "${COMMAND}".`,
    );
  }
}

function readDescriptors({ path, label }: SchemaFile): IFileDescriptorProto[] {
  const bytes = readBytes(path, label);
  let reason = 'it contains no file';
  try {
    const { file } = FileDescriptorSet.decode(bytes) as unknown as IFileDescriptorSet;
    if (file.length > 0) return file;
  } catch (error) {
    reason = getErrorMessage(error);
  }
  throw new FileContentError(
    { file: label },
    `The file is not a binary FileDescriptorSet: ${reason}. Create it with "${COMMAND}", or use the .proto files.`,
  );
}
