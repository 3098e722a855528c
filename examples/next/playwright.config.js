import { withMockwright } from 'mockwright/playwright-preset';

const port = Number(process.env.PORT ?? 3000);

export default withMockwright(
  { root: 'mocks', intercept: 'https://api.shop.test' },
  {
    testDir: 'e2e',
    fullyParallel: true,
    workers: 4,
    use: { launchOptions: { executablePath: process.env.CHROMIUM_PATH } },
    webServer: { command: `next start --hostname 127.0.0.1 --port ${port}`, port },
  },
);
