import { withRealFileSystem } from './file-system.js';

/**
 * Returns a function that loads a chunk of the package on first use. `load` must contain a literal
 * `require` call, which the build turns into a chunk. It is not `import()`, because Jest's
 * sandbox lacks that and because `stub()` is synchronous.
 */
export function defineLazyModule<Module>(load: () => Module): () => Module {
  let module: Module | undefined;
  return () => (module ??= withRealFileSystem(load));
}
