import { copyFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build } from 'rolldown';
import { bundledText } from './bundled-text.mjs';
import { deferModules } from './deferred-modules.mjs';
import {
  COMMONJS_ENTRIES,
  DEFERRED_MODULES,
  ESM_ENTRIES,
  PEERS,
  PUBLIC_ENTRIES,
  START_GROUPS,
} from './entries.mjs';
import { lazyChunks } from './lazy-require.mjs';
import { plainExports } from './plain-exports.mjs';

const COMMON_OPTIONS = {
  platform: 'node',
  external: PEERS,
  resolve: { mainFields: ['module', 'main'] },
  transform: {
    target: 'node26',
    // Jest's jsdom environment hides these globals, which the source and its libraries use,
    // and replaces `URL` with a class whose `parse` returns an internal object.
    inject: {
      TextDecoder: ['node:util', 'TextDecoder'],
      TextEncoder: ['node:util', 'TextEncoder'],
      URL: ['node:url', 'URL'],
    },
  },
  checks: { pluginTimings: false },
};

/**
 * It precedes the entry's `require` calls, since Node caches only the modules that load later. The
 * cache is in `node_modules`, because another user could write to Node's default directory.
 */
const ENABLE_COMPILE_CACHE = String.raw`
const modulesDirectory = /^.*[\\/]node_modules(?=[\\/])/.exec(__dirname)?.[0];
if (modulesDirectory) require('node:module').enableCompileCache(modulesDirectory + '/.cache/mockwright');`;

/** One file for all that the entries import and no earlier group contains, since each file adds to the start time. */
function createChunkGroup([name, entries]) {
  let members;
  const collect = (context) => {
    const found = new Set(entries.map((entry) => resolve(entry)));
    for (const id of found)
      for (const imported of context.getModuleInfo(id)?.importedIds ?? []) found.add(imported);
    return found;
  };
  return { name: (id, context) => ((members ??= collect(context)).has(id) ? name : null) };
}

/**
 * The certificate library brings a polyfill that would add `Reflect.getMetadata` and more to the
 * user's process. It defines no metadata, so its injector's look-ups can simply find none.
 */
function withoutReflectMetadata() {
  return {
    name: 'without-reflect-metadata',
    load: { filter: { id: /node_modules[\\/]reflect-metadata[\\/]/ }, handler: () => '' },
    transform: {
      filter: { id: /node_modules[\\/]tsyringe[\\/]/ },
      handler: (code) => code.replace(/Reflect\.get(Own)?Metadata/g, '(() => undefined)'),
    },
  };
}

/**
 * The MCP SDK validates JSON Schema only for elicitation, which no tool uses. Its default validator
 * would add a copy of Ajv to the MCP chunk.
 */
function withoutMcpSchemaValidator() {
  return {
    name: 'without-mcp-schema-validator',
    load: {
      filter: { id: /@modelcontextprotocol[\\/]server[\\/]dist[\\/]shimsNode\./ },
      handler: () =>
        "export { default as process } from 'node:process'; export class DefaultJsonSchemaValidator {}",
    },
  };
}

/** `ws` times its closing handshake with the global timers, which a test may fake. */
function withRealWebSocketTimers() {
  return {
    name: 'with-real-websocket-timers',
    transform: {
      filter: { id: /node_modules[\\/]ws[\\/]lib[\\/]websocket\.js/ },
      handler: (code) => `${code}\nconst { clearTimeout, setTimeout } = require('node:timers');`,
    },
  };
}

/** Returns the names that each entry exports, and the ids of all bundled modules. */
export async function bundleCommonJs() {
  const moduleIds = [];
  const { output } = await build({
    ...COMMON_OPTIONS,
    input: COMMONJS_ENTRIES,
    preserveEntrySignatures: 'allow-extension',
    plugins: [
      bundledText((ids) => moduleIds.push(...ids)),
      deferModules(DEFERRED_MODULES),
      lazyChunks(),
      plainExports(),
      withoutReflectMetadata(),
      withoutMcpSchemaValidator(),
      withRealWebSocketTimers(),
    ],
    output: {
      dir: 'dist/cjs',
      format: 'cjs',
      strict: true,
      intro: ({ name }) => (name === 'cli' ? ENABLE_COMPILE_CACHE : ''),
      dynamicImportInCjs: false,
      chunkFileNames: 'chunk-[name].js',
      comments: { jsdoc: false },
      // One wide character would make V8 store and scan the whole file at two bytes each.
      minify: {
        compress: false,
        mangle: false,
        codegen: { removeWhitespace: false, asciiOnly: true },
      },
      codeSplitting: { groups: Object.entries(START_GROUPS).map(createChunkGroup) },
    },
  });
  writeFileSync('dist/cjs/package.json', '{ "type": "commonjs" }\n');
  const entries = output.filter((chunk) => chunk.isEntry && chunk.fileName === `${chunk.name}.js`);
  return {
    exportsOf: Object.fromEntries(entries.map((chunk) => [chunk.name, chunk.exports])),
    moduleIds: [...moduleIds, ...output.flatMap((chunk) => chunk.moduleIds ?? [])],
  };
}

/** One copy of the code serves both formats, so that `import` and `require` share their state. */
function createEsmBridge(name, exportsByEntry) {
  return [
    "import { createRequire } from 'node:module';",
    `export const { ${exportsByEntry[name].join(', ')} } = createRequire(import.meta.url)('../cjs/${name}.js');`,
  ].join('\n');
}

export async function bundleEsm(exportsByEntry) {
  const bridgedEntries = Object.entries(COMMONJS_ENTRIES).filter(
    ([name]) => !(name in ESM_ENTRIES),
  );
  const nameById = new Map(bridgedEntries.map(([name, path]) => [resolve(path), name]));
  const load = (id) => {
    if (nameById.has(id)) return createEsmBridge(nameById.get(id), exportsByEntry);
    if (id.startsWith(resolve('src')))
      throw new Error(`${id} would be built twice. Reach it through a CommonJS entry.`);
    return null;
  };
  await build({
    ...COMMON_OPTIONS,
    input: { ...PUBLIC_ENTRIES, ...ESM_ENTRIES },
    plugins: [{ name: 'bridge', load }],
    output: { dir: 'dist/esm', format: 'esm', chunkFileNames: 'chunk-[hash].js' },
  });
}

/** `mockwright/vitest` for browser mode. Returns the ids of the bundled modules. */
export async function bundleBrowser() {
  const { output } = await build({
    input: { vitest: 'adapters/browser/index.ts' },
    platform: 'browser',
    external: PEERS,
    resolve: {
      alias: { '../../src/testing/runner-api.js': resolve('adapters/browser/runner-api.ts') },
    },
    output: { dir: 'dist/browser', format: 'esm', comments: { jsdoc: false } },
  });
  copyFileSync('presets/vitest/browser-setup.js', 'dist/browser/vitest-setup.js');
  return output[0].moduleIds;
}
