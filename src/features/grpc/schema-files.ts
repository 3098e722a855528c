import { join } from 'node:path';
import { listFiles } from '../../storage/files.js';
import type { Workspace } from '../../storage/workspace.js';

export interface SchemaFile {
  /** Relative to `<root>/grpc`, as in an `import` statement. */
  name: string;
  path: string;
  /** The path to use in messages. */
  label: string;
}

/** Lists the `.proto` files and descriptor sets in `<root>/grpc`. */
export function listSchemaFiles(
  workspace: Pick<Workspace, 'root' | 'label'> | undefined,
): SchemaFile[] {
  if (!workspace) return [];
  const directory = join(workspace.root, 'grpc');
  const label = `${workspace.label}/grpc`;
  return listFiles(directory, label)
    .filter((name) => /\.(proto|dsc|desc|binpb|protoset)$/i.test(name))
    .filter((name) => !/(^|\/)node_modules\//.test(name))
    .map((name) => ({ name, path: join(directory, name), label: `${label}/${name}` }));
}
