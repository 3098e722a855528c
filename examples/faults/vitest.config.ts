import { join } from 'node:path';
import { mockwright } from 'mockwright/vitest-plugin';
import { defineConfig } from 'vitest/config';

// `--mode corrected` runs the same tests on the app without its bugs.
export default defineConfig(({ mode }) => ({
  plugins: [mockwright({ root: 'mocks', env: 'SHOP_URL' })],
  resolve: {
    alias: {
      '#shop': join(import.meta.dirname, mode === 'corrected' ? 'corrected' : 'src', 'shop.ts'),
    },
  },
  test: { testTimeout: 2000 },
}));
