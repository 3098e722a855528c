import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

// The process in which `mockwright faults` keeps Jest alive. Its arguments are those of `jest`.

interface Jest {
  buildArgv(args: string[]): Promise<{ projects?: string[] }>;
  runCLI(argv: object, projects: string[]): Promise<unknown>;
}

/** Each override prevents a file from being written, or a run from ending early. */
const OPTION_OVERRIDES = {
  runner: fileURLToPath(new URL('faults-jest-runner.js', import.meta.url)),
  reporters: ['summary'],
  testResultsProcessor: '',
  outputFile: undefined,
  json: false,
  coverage: false,
  collectCoverage: false,
  updateSnapshot: false,
  ci: true,
  watch: false,
  watchAll: false,
  bail: 0,
  notify: false,
  randomize: false,
  detectOpenHandles: false,
  silent: true,
};

async function driveJest(): Promise<void> {
  process.env['NODE_ENV'] ??= 'test';
  const jest = createRequire(join(process.cwd(), 'package.json'))('jest') as Jest;
  const argv = await jest.buildArgv(process.argv.slice(2));
  await jest.runCLI({ ...argv, ...OPTION_OVERRIDES }, argv.projects ?? [process.cwd()]);
}

driveJest().then(
  () => process.exit(0),
  (error: unknown) => {
    process.stderr.write(`${(error as Error).message}\n`);
    process.exit(1);
  },
);
