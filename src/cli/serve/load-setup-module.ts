import { registerHooks } from 'node:module';
import { dirname, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { FSWatcher } from 'node:fs';
import type { ControlledMock } from '../../control/create-mock.js';
import { isDirectory } from '../../storage/files.js';
import { startTimer, stopTimer } from '../../support/clock.js';
import { existsSync, realpathSync, watch } from '../../support/file-system.js';
import { SetupModule } from './setup-module.js';

const VERSION_PARAMETER = 'mockwright-setup';
/** An editor saves a file in several writes. */
const DEBOUNCE_MILLISECONDS = 50;

/** The build would replace a literal `import()` with `require`, which cannot load a new version. */
function importUrl(url: string): Promise<{ default?: unknown }> {
  // oxlint-disable-next-line typescript/no-implied-eval -- The source text is a constant.
  return (new Function('url', 'return import(url)') as typeof importUrl)(url);
}

/**
 * Node never evicts an ES module, so this copies the version in the URL of the setup module to each
 * project file that it imports, and passes the file's path to `onImport`. Returns a disposer.
 */
function propagateModuleVersions(onImport: (path: string) => void): () => void {
  const hooks = registerHooks({
    resolve(specifier, context, nextResolve) {
      const result = nextResolve(specifier, context);
      const version = URL.parse(context.parentURL ?? '')?.searchParams.get(VERSION_PARAMETER);
      const url = new URL(result.url);
      if (!version || url.protocol !== 'file:' || url.pathname.includes('/node_modules/'))
        return result;
      onImport(fileURLToPath(url));
      url.searchParams.set(VERSION_PARAMETER, version);
      return { ...result, url: url.href };
    },
  });
  return () => hooks.deregister();
}

/** Watches directories and not files, because an editor may save by replacing the file. */
function createFileWatcher(onChange: () => void): { addFile(path: string): void; close(): void } {
  const paths = new Set<string>();
  const watchersByDirectory = new Map<string, FSWatcher>();
  let timer: NodeJS.Timeout | undefined;
  const watchDirectory = (directory: string): FSWatcher =>
    watch(directory, (_event, name) => {
      if (name !== null && !paths.has(resolve(directory, name))) return;
      stopTimer(timer);
      timer = startTimer(onChange, DEBOUNCE_MILLISECONDS);
    }).on('error', () => watchersByDirectory.delete(directory));
  return {
    addFile(path) {
      paths.add(path);
      if (isDirectory(dirname(path)))
        watchersByDirectory.getOrInsertComputed(dirname(path), watchDirectory);
    },
    close() {
      stopTimer(timer);
      for (const watcher of watchersByDirectory.values()) watcher.close();
    },
  };
}

/** Runs the module `file` with Node's own loader, and again when it or one of its imports changes. */
export async function loadSetupModule(
  mock: ControlledMock,
  file: string,
  isWatchEnabled: boolean,
): Promise<void> {
  const path = existsSync(file) ? realpathSync(file) : resolve(file);
  let version = 0;
  const setupModule = new SetupModule(mock, path, () => {
    // A CommonJS module is cached by its path.
    for (const importedPath of importedPaths) Reflect.deleteProperty(require.cache, importedPath);
    return importUrl(`${pathToFileURL(path).href}?${VERSION_PARAMETER}=${++version}`);
  });
  const importedPaths = new Set([path]);
  if (isWatchEnabled) {
    const watcher = createFileWatcher(() => setupModule.reload());
    watcher.addFile(path);
    mock.host.onStop(() => watcher.close());
    mock.host.onStop(
      propagateModuleVersions((importedPath) => {
        importedPaths.add(importedPath);
        watcher.addFile(importedPath);
      }),
    );
  }
  await setupModule.load();
}
