import { globSync } from 'node:fs';

/** The package's entry points, by the name of their file in `dist`. */
export const PUBLIC_ENTRIES = {
  index: 'src/index.ts',
  vitest: 'adapters/vitest/index.ts',
  jest: 'adapters/jest/index.ts',
  'node-test': 'adapters/node-test/index.ts',
  playwright: 'adapters/playwright/index.ts',
  register: 'adapters/playwright/register.ts',
  msw: 'adapters/msw/index.ts',
  'vitest-plugin': 'presets/vitest/plugin.ts',
  'jest-preset': 'presets/jest/preset.ts',
  'playwright-preset': 'presets/playwright/preset.ts',
};

/**
 * Built as ESM too, because they must import the same copy of Vitest or MSW as the test does.
 * They reach the rest of the package only through the modules in `COMMONJS_ENTRIES`.
 */
export const ESM_ENTRIES = {
  vitest: PUBLIC_ENTRIES.vitest,
  msw: PUBLIC_ENTRIES.msw,
  'vitest-setup': 'presets/vitest/setup.ts',
  'faults-vitest-driver': 'adapters/vitest/faults/driver.ts',
  'faults-vitest-runner': 'adapters/vitest/faults/runner.ts',
};

export const COMMONJS_ENTRIES = {
  ...PUBLIC_ENTRIES,
  msw: 'adapters/msw/commonjs.ts',
  cli: 'src/cli/main.ts',
  runner: 'src/testing/runner-api.ts',
  'msw-core': 'adapters/msw/core.ts',
  'playwright-setup': 'presets/playwright/global-setup.ts',
  'browser-worker': 'presets/vitest/browser-worker.ts',
  'jest-start': 'presets/jest/start.ts',
  'jest-setup': 'presets/jest/setup.ts',
  'jest-teardown': 'presets/jest/teardown.ts',
  'faults-api': 'src/features/faults/adapter-api.ts',
  'faults-jest-driver': 'adapters/jest/faults/driver.ts',
  'faults-jest-runner': 'adapters/jest/faults/runner.ts',
  'faults-jest-framework': 'adapters/jest/faults/framework.ts',
  'faults-jest-start': 'adapters/jest/faults/start.ts',
  'faults-jest-setup': 'adapters/jest/faults/setup.ts',
};

/** What every mock needs at its start, and what a test file, `serve` and a contract add to that. */
export const START_GROUPS = {
  core: [
    'src/interfaces/startup/start-mock.ts',
    // Small modules that several chunks share. Each would load the first group that imports it.
    'src/formats/java-regex/timeout.ts',
    'src/formats/scanner.ts',
    'src/storage/write.ts',
  ],
  fixtures: [PUBLIC_ENTRIES.index, COMMONJS_ENTRIES.runner],
  serve: ['src/cli/serve/serve.ts'],
  validator: ['node_modules/@cfworker/json-schema/dist/esm/index.js'],
  contract: ['src/features/openapi/index.ts', 'src/features/coverage/index.ts'],
};

function listSourceFiles(...patterns) {
  return patterns.flatMap((pattern) => {
    const paths = globSync(`src/${pattern}.ts`).sort();
    if (paths.length === 0) throw new Error(`No source file matches src/${pattern}.ts.`);
    return paths;
  });
}

/**
 * The modules that most passing tests never call, by the chunk that loads at the first call.
 * Other modules import a forwarding function, so an export must not be a `getFeatureState` key.
 */
export const DEFERRED_MODULES = {
  diagnostics: listSourceFiles(
    'support/secrets/!(secretlint-rules)',
    'core/journal/describe-request',
    'core/match/near-misses',
    'core/stubs/{explain-unmatched,suggest-stub}',
    'control/near-miss-report',
    'transports/intercept/block-connection',
  ),
  editing: listSourceFiles(
    'control/operations/{body-files,mapping-commands,mapping-queries}',
    'core/engine/{bulk-changes,locate-stub,mapping-changes,mapping-file-changes,reload-files}',
    'storage/mapping-writer',
  ),
  regex: listSourceFiles('formats/java-regex/{java-regex,translate}'),
  matchers: listSourceFiles(
    'core/match/{graphql-pattern,multipart-parts,multipart-pattern,operators/number}',
  ),
  responders: listSourceFiles(
    'core/respond/{outbound-request,proxy,stream}',
    'core/engine/static-file-stub',
    'core/mapping/assert-streamable',
  ),
  msw: listSourceFiles('transports/msw/msw-server'),
  tls: listSourceFiles('transports/http/watch-tls-rejections'),
  sockets: listSourceFiles(
    'transports/intercept/{gateway,redirect-socket}',
    'transports/proxy/{proxy-environment,proxy-server}',
  ),
  yaml: listSourceFiles('features/openapi/parse-yaml'),
  references: listSourceFiles('features/openapi/link-files'),
  generation: listSourceFiles(
    'features/openapi/{controller-operations,stubs/example-responder}',
    'features/coverage/regex-samples',
  ),
  report: listSourceFiles('features/coverage/build-mock-report'),
};

/** The user's own packages. Every other library is bundled. */
export const PEERS = /^(vitest|msw|@jest\/globals|@playwright\/test|expect)($|\/)/;
