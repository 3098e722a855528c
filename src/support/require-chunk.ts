import { join } from 'node:path';
import { readFileSync } from './file-system.js';

/** The chunks that `evaluateChunk` loaded, which the test runner's module registry lacks. */
const modulesByName = new Map<string, { exports: unknown }>();

/**
 * The build replaces each `require` of a lazy chunk with this function. Jest's `require` throws a
 * `ReferenceError` between two tests or hooks, where an unawaited request can still need a chunk.
 */
export function requireChunk(name: string): unknown {
  const module = modulesByName.get(name);
  if (module) return module.exports;
  try {
    return require(name);
  } catch (error) {
    if ((error as Error).name !== 'ReferenceError' || !name.startsWith('./')) throw error;
    return evaluateChunk(name);
  }
}

function evaluateChunk(name: string): unknown {
  const path = join(__dirname, name);
  const source = `${readFileSync(path, 'utf8')}\n//# sourceURL=${path}`;
  const module = { exports: {} };
  // Unlike `node:vm`, `Function` compiles in the realm of the caller, which is Jest's sandbox.
  // oxlint-disable-next-line typescript/no-implied-eval
  const evaluate = new Function('exports', 'require', 'module', '__filename', '__dirname', source);
  modulesByName.set(name, module);
  try {
    evaluate(module.exports, requireChunk, module, path, __dirname);
  } catch (error) {
    modulesByName.delete(name);
    throw error;
  }
  return module.exports;
}
