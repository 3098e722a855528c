import { isBuiltin } from 'node:module';
import { relative, resolve } from 'node:path';
import { PEERS } from './entries.mjs';

const REQUIRE_CALL = /(?<![.\w])require\(\s*'([^']+)',?\s*\)/g;
const CHUNK_LOADER = JSON.stringify(resolve('src/support/require-chunk.ts'));

/** Rewrites each `require('…')` with which our own source loads a module on first need. */
export async function replaceLazyRequires(code, id, replace) {
  if (id.includes('node_modules') || !id.endsWith('.ts')) return undefined;
  const replacements = new Map();
  for (const [, specifier] of code.matchAll(REQUIRE_CALL)) {
    if (!isBuiltin(specifier) && !PEERS.test(specifier))
      replacements.set(specifier, await replace(specifier));
  }
  if (replacements.size === 0) return undefined;
  return code.replace(REQUIRE_CALL, (call, specifier) => replacements.get(specifier) ?? call);
}

/** A bundler would inline such a module; this emits it as a chunk that is read only when required. */
export function lazyChunks() {
  const emitted = new Set();
  return {
    name: 'lazy-chunks',
    transform: {
      filter: { code: /require\(/ },
      async handler(code, importer) {
        const replacedCode = await replaceLazyRequires(code, importer, async (specifier) => {
          const resolved = await this.resolve(specifier, importer);
          if (!resolved) this.error(`Cannot find ${specifier}, which ${importer} requires.`);
          const source = specifier.startsWith('.')
            ? relative('src', resolved.id).replace(/\.ts$/, '')
            : specifier;
          const fileName = `lazy-${source.replace(/\W+/g, '-').replace(/^-/, '')}.js`;
          if (!emitted.has(`./${fileName}`))
            this.emitFile({
              type: 'chunk',
              id: resolved.id,
              fileName,
              preserveSignature: 'allow-extension',
            });
          emitted.add(`./${fileName}`);
          return `requireChunk('./${fileName}')`;
        });
        return replacedCode && `${replacedCode}\nimport { requireChunk } from ${CHUNK_LOADER};`;
      },
    },
  };
}
