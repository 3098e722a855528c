import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { bundledText } from './scripts/bundled-text.mjs';
import { PUBLIC_ENTRIES } from './scripts/entries.mjs';
import { replaceLazyRequires } from './scripts/lazy-require.mjs';

/** Most tests use the built package. For those that import `src`, a lazy load becomes an import. */
const eagerRequires = {
  name: 'eager-requires',
  enforce: 'pre',
  async transform(code, id) {
    if (id.startsWith(resolve('test'))) return undefined;
    const imports = [];
    const replaced = await replaceLazyRequires(code, id, (specifier) =>
      specifier.startsWith('.')
        ? `lazy${imports.push(`import * as lazy${imports.length + 1} from '${specifier}';`)}`
        : undefined,
    );
    return replaced && { code: `${replaced}\n${imports.join('\n')}`, map: null };
  },
};

const builtPackage = Object.keys(PUBLIC_ENTRIES).map((name) => ({
  find: new RegExp(name === 'index' ? '^mockwright$' : `^mockwright/${name}$`),
  replacement: resolve(`.tmp/node_modules/mockwright/dist/esm/${name}.js`),
}));

export default defineConfig({
  plugins: [bundledText(), eagerRequires],
  resolve: { alias: builtPackage },
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: '100%',
    projects: [
      {
        extends: true,
        test: {
          name: 'node',
          include: ['test/**/*.test.ts'],
          exclude: ['**/*.{browser,integration}.test.ts', '**/fixtures/**'],
        },
      },
      { extends: true, test: { name: 'integration', include: ['test/**/*.integration.test.ts'] } },
      { extends: true, test: { name: 'browser', include: ['test/**/*.browser.test.ts'] } },
    ],
  },
});
