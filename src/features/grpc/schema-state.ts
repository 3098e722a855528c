import type { FeatureHost } from '../../control/feature-host.js';
import type { Workspace } from '../../storage/workspace.js';
import { getRealTimestamp } from '../../support/clock.js';
import { getErrorMessage } from '../../support/errors.js';
import { statSync } from '../../support/file-system.js';
import { log } from '../../support/log.js';
import { escapeControlCharacters } from '../../support/text.js';
import { loadDescriptorSets } from './load-descriptor-sets.js';
import { loadProtoFiles } from './load-proto-files.js';
import { listSchemaFiles } from './schema-files.js';
import type { SchemaFile } from './schema-files.js';
import { GrpcSchema } from './schema.js';

const CHECK_INTERVAL_MILLISECONDS = 500;

interface SchemaState {
  schema: GrpcSchema;
  fingerprint: string;
  checkedAt: number;
}

/** A mock always has the same `Workspace`, also where a command loads documents without a host. */
const statesByWorkspace = new WeakMap<Workspace, SchemaState>();
const EMPTY_SCHEMA = new GrpcSchema([]);

export type SchemaHost = Pick<FeatureHost, 'settings' | 'workspace'>;

/** The first call throws if a file is invalid. A standalone mock follows changes to the files. */
export function getSchema({ settings, workspace }: SchemaHost): GrpcSchema {
  if (!workspace) return EMPTY_SCHEMA;
  const state = statesByWorkspace.getOrInsertComputed(workspace, loadState);
  if (settings.runMode !== 'standalone') return state.schema;
  const now = getRealTimestamp();
  if (now - state.checkedAt < CHECK_INTERVAL_MILLISECONDS) return state.schema;
  state.checkedAt = now;
  try {
    const previousFingerprint = state.fingerprint;
    state.fingerprint = computeFingerprint(listSchemaFiles(workspace));
    if (state.fingerprint !== previousFingerprint) Object.assign(state, loadState(workspace));
  } catch (error) {
    log('WARN', escapeControlCharacters(`${getErrorMessage(error)} The last valid schema stays.`));
  }
  return state.schema;
}

/** If a file is invalid, it throws and the previous schema stays. */
export function reloadSchema({ workspace }: SchemaHost): void {
  if (workspace) statesByWorkspace.set(workspace, loadState(workspace));
}

function loadState(workspace: Workspace): SchemaState {
  const files = listSchemaFiles(workspace);
  const { proto = [], descriptor = [] } = Object.groupBy(files, ({ name }) =>
    /\.proto$/i.test(name) ? 'proto' : 'descriptor',
  );
  return {
    fingerprint: computeFingerprint(files),
    schema: new GrpcSchema([...loadDescriptorSets(descriptor), ...loadProtoFiles(proto)]),
    checkedAt: getRealTimestamp(),
  };
}

function computeFingerprint(files: readonly SchemaFile[]): string {
  return files
    .map(({ path }) => `${path} ${statSync(path, { throwIfNoEntry: false })?.ctimeMs}`)
    .join();
}
