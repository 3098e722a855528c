import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vitest/config';
import { readFileSync } from '../../src/support/file-system.js';

export const BROWSER_SETUP_FILE: string = fileURLToPath(
  new URL('../browser/vitest-setup.js', import.meta.url),
);
const CLIENT_FILE = new URL('../browser/vitest.js', import.meta.url);
/** A virtual module, which Vite's dependency optimizer does not copy. */
const CLIENT_MODULE_ID = '\0mockwright/vitest';

/** The hooks that replace `mockwright/vitest` with its browser build, in browser mode only. */
export const browserModuleHooks: Pick<Plugin, 'resolveId' | 'load'> = {
  resolveId: {
    order: 'pre',
    filter: { id: /^mockwright\/vitest$/ },
    handler() {
      const { test } = this.environment.getTopLevelConfig();
      const isInBrowser = test?.browser?.enabled && this.environment.name === 'client';
      return isInBrowser ? CLIENT_MODULE_ID : undefined;
    },
  },
  load: {
    filter: { id: new RegExp(`^${CLIENT_MODULE_ID}$`) },
    handler: () => readFileSync(CLIENT_FILE, 'utf8'),
  },
};
