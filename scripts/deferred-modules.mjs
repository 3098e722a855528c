import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';

const FACADE_PREFIX = '\0facade:';
const GROUP_PREFIX = '\0deferred:';
const IMPORT_STATEMENT = /^(import|export) (\{[^}]*\}|\* as \w+) from '(\.[^']+)\.js';/gm;
const FUNCTION_EXPORT = /^export (?:async )?function\*? (\w+)/gm;
const OTHER_VALUE_EXPORT = /^export (?!(?:async )?function|type |interface )/m;

function listFunctionExports(path) {
  const matches = readFileSync(path, 'utf8').matchAll(FUNCTION_EXPORT);
  return [...new Set(matches.map(([, name]) => name))];
}

/**
 * Makes each group of `pathsByGroup` a lazy chunk that loads at the first call of one of its
 * functions. A module outside the group imports forwarding functions in place of the real ones.
 * The import of a class or a constant stays static, which keeps its module in the importer's chunk.
 */
export function deferModules(pathsByGroup) {
  const locationsByPath = new Map(
    Object.entries(pathsByGroup).flatMap(([group, paths]) =>
      paths.map((path, index) => [resolve(path), { group, namespace: `module${index}` }]),
    ),
  );

  function rewriteImport(importer, statement, keyword, clause, specifier) {
    const path = `${resolve(dirname(importer), specifier)}.ts`;
    const group = locationsByPath.get(path)?.group;
    if (group === undefined || group === locationsByPath.get(importer)?.group) return statement;
    const facade = JSON.stringify(FACADE_PREFIX + path);
    if (clause.startsWith('*')) {
      const hasOnlyFunctions = !OTHER_VALUE_EXPORT.test(readFileSync(path, 'utf8'));
      return hasOnlyFunctions ? `${keyword} ${clause} from ${facade};` : statement;
    }
    const functionNames = listFunctionExports(path);
    const bindings = clause.match(/\w[\w ]*/g) ?? [];
    const bindingsBySource = Map.groupBy(bindings, (binding) =>
      functionNames.includes(binding.split(' ')[0]) ? facade : `'${specifier}.js'`,
    );
    return [...bindingsBySource]
      .map(([source, names]) => `${keyword} { ${names.join(', ')} } from ${source};`)
      .join(' ');
  }

  function createFacade(path) {
    const { group, namespace } = locationsByPath.get(path);
    return [
      `import { defineLazyModule } from ${JSON.stringify(resolve('src/support/lazy-module.ts'))};`,
      `import { requireChunk } from ${JSON.stringify(resolve('src/support/require-chunk.ts'))};`,
      `const loadModule = defineLazyModule(() => requireChunk('./deferred-${group}.js').${namespace});`,
      ...listFunctionExports(path).map(
        (name) => `export function ${name}(...args) { return loadModule().${name}(...args); }`,
      ),
    ].join('\n');
  }

  function createGroupEntry(group) {
    return pathsByGroup[group]
      .map((path, index) => `export * as module${index} from ${JSON.stringify(resolve(path))};`)
      .join('\n');
  }

  return {
    name: 'defer-modules',
    buildStart() {
      for (const group of Object.keys(pathsByGroup)) {
        this.emitFile({
          type: 'chunk',
          id: GROUP_PREFIX + group,
          fileName: `deferred-${group}.js`,
          preserveSignature: 'allow-extension',
        });
      }
    },
    resolveId: (id) => (id.startsWith(FACADE_PREFIX) || id.startsWith(GROUP_PREFIX) ? id : null),
    load(id) {
      if (id.startsWith(GROUP_PREFIX)) return createGroupEntry(id.slice(GROUP_PREFIX.length));
      if (!id.startsWith(FACADE_PREFIX)) return null;
      return { code: createFacade(id.slice(FACADE_PREFIX.length)), moduleType: 'js' };
    },
    transform: {
      filter: { id: { include: /\.ts$/, exclude: /node_modules/ } },
      handler: (code, importer) =>
        code.replace(IMPORT_STATEMENT, (...match) => rewriteImport(importer, ...match)),
    },
  };
}
