import { isDirectory } from '../../storage/files.js';
import { writeAtomically } from '../../storage/write.js';
import { MockwrightError } from '../../support/errors.js';
import { rmSync } from '../../support/file-system.js';
import type { EngineContext } from '../engine-context.js';

/** Includes inherited files. */
export function listBodyFiles({ scenario }: EngineContext): string[] {
  const names = scenario.inheritanceChain.flatMap((layer) => layer.listOwnBodyFileNames());
  return [...new Set(names)].sort();
}

export function hasBodyFile({ scenario }: EngineContext, name: string): boolean {
  return scenario.findBodyFile(name) !== undefined;
}

export function readBodyFile({ scenario }: EngineContext, name: string): Buffer {
  return scenario.readBodyFile(name);
}

/** Deletes the file if `bytes` is `undefined`. `name` must be normalized. */
export function writeBodyFile(
  { host, scenario }: EngineContext,
  name: string,
  bytes: Buffer | undefined,
): void {
  const { directory, memoryBodyFiles } = scenario;
  if (host.destination !== 'files' || !directory) return void memoryBodyFiles.set(name, bytes);
  const path = directory.resolveBodyFilePath(name);
  const label = `${directory.label}/__files/${name}`;
  if (isDirectory(path))
    throw new MockwrightError(`${label} is a directory. Specify a file in it.`);
  if (bytes) writeAtomically(path, label, bytes);
  else rmSync(path, { force: true });
  memoryBodyFiles.delete(name);
}
