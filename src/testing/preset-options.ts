import type { MockOptions } from '../storage/settings/options.js';

/** The options of one mock, or of several under `mocks`. Top-level options apply to every mock. */
export interface PresetOptions extends MockOptions {
  mocks?: Record<string, MockOptions>;
}

/** A preset without the option `mocks` has one mock, whose name is the empty string. */
export type MockOptionsByName = Record<string, MockOptions>;
