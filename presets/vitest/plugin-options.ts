import type { MockOptions } from '../../src/storage/settings/options.js';

export interface DevOptions {
  /**
   * Serves the mocks under `vite dev`, at these path prefixes of the dev server. With `true`, only
   * at the mock's own URL, which the option `env` passes to the app.
   */
  dev?: string | readonly string[] | boolean;
  /** A module whose default export receives the mock under `vite dev`, and again on each change. */
  setup?: string;
}

/** The options of one mock, or of several under `mocks`. Top-level options apply to every mock. */
export interface PluginOptions extends MockOptions, DevOptions {
  mocks?: Record<string, MockOptions & DevOptions>;
}
