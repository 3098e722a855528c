import react from '@vitejs/plugin-react';
import { playwright } from '@vitest/browser-playwright';
import { mockwright } from 'mockwright/vitest-plugin';
import { defineConfig } from 'vitest/config';

const browser = {
  enabled: true,
  headless: true,
  provider: playwright({ launchOptions: { executablePath: process.env.CHROMIUM_PATH } }),
  instances: [{ browser: 'chromium' }],
};

export default defineConfig({
  plugins: [
    react(),
    mockwright({ root: 'mocks', intercept: 'page:/api', dev: '/api', setup: 'mocks/setup.js' }),
  ],
  test: {
    include: ['src/**/*.test.jsx'],
    projects: [
      { extends: true, test: { name: 'jsdom', environment: 'jsdom' } },
      { extends: true, test: { name: 'browser', browser } },
    ],
  },
});
