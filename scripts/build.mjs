import { chmodSync, rmSync } from 'node:fs';
import { bundleBrowser, bundleCommonJs, bundleEsm } from './bundle.mjs';
import { emitDeclarations } from './declarations.mjs';
import { writeLicences } from './licences.mjs';
import { writeMappingSchema } from './mapping-schema.mjs';

rmSync('dist', { recursive: true, force: true });
const { exportsOf, moduleIds } = await bundleCommonJs();
await bundleEsm(exportsOf);
chmodSync('dist/cjs/cli.js', 0o755);
writeLicences([...moduleIds, ...(await bundleBrowser())]);
await writeMappingSchema();
emitDeclarations();
