interface TestGlobals {
  process: { env: NodeJS.ProcessEnv };
  fetch?: unknown;
  document?: { body: { replaceChildren(): void } | null };
  localStorage?: { clear?(): void };
  sessionStorage?: { clear?(): void };
}

/**
 * Returns a function that undoes what a test file commonly leaves in `globals`. A global that the
 * file adds is kept, because the dependency that defined it may not be evaluated again.
 */
export function captureGlobalState(globals: TestGlobals): () => void {
  const { fetch, document } = globals;
  const environment = { ...globals.process.env };
  const workingDirectory = process.cwd();
  return () => {
    const { env } = globals.process;
    for (const name of Object.keys(env))
      if (!(name in environment)) Reflect.deleteProperty(env, name);
    Object.assign(env, environment);
    if (process.cwd() !== workingDirectory) process.chdir(workingDirectory);
    if (globals.fetch !== fetch) globals.fetch = fetch;
    if (!document) return;
    document.body?.replaceChildren();
    globals.localStorage?.clear?.();
    globals.sessionStorage?.clear?.();
  };
}
