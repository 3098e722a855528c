import { withMockwright } from 'mockwright/playwright-preset';

const port = Number(process.env.PORT ?? 5173);

export default withMockwright(
  { root: 'mocks', intercept: 'page:/api' },
  {
    testDir: 'e2e',
    fullyParallel: true,
    use: { launchOptions: { executablePath: process.env.CHROMIUM_PATH } },
    webServer: { command: `vite --host 127.0.0.1 --port ${port} --strictPort`, port },
  },
);
