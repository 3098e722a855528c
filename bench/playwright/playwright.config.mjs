import { join } from 'node:path';

export default {
  workers: 1,
  outputDir: join(import.meta.dirname, '../.tmp/playwright'),
  use: {
    baseURL: process.env.PAGE_URL,
    launchOptions: { executablePath: join(import.meta.dirname, '../../.ci/chromium') },
  },
};
