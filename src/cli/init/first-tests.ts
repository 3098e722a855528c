import {
  formatImport,
  formatLiteral,
  formatTestFile,
} from '../../features/authoring/draft/format-source.js';
import type { TestSource } from '../../features/authoring/draft/format-source.js';
import type { Project, Runner } from '../../features/authoring/project.js';
import { indent } from '../../support/text.js';
import { createPlaywrightTestPath } from './playwright-config.js';

/** The first test file of one runner. */
export interface FirstTest {
  file: string;
  statements: TestStatements;
  formatFile(tests: readonly TestSource[]): string;
}

/** The source text of the statements that differ between runners. */
interface TestStatements {
  /** Declares `response`. */
  sendRequest(path: string): string;
  assertEqual(actual: string, expected: string): string;
  assertReceived(route: string): string;
  listRequests: string;
}

const EXPECT_STATEMENTS: TestStatements = {
  sendRequest: (path) => `const response = await mock.fetch(\`\${mock.url}${path}\`);`,
  assertEqual: (actual, expected) => `expect(${actual}).toEqual(${expected});`,
  assertReceived: (route) => `expect(mock).toHaveReceived('${route}');`,
  listRequests: 'mock.requests()',
};

const BROWSER_MODE_STATEMENTS: TestStatements = {
  ...EXPECT_STATEMENTS,
  sendRequest: (path) => `const response = await fetch(\`\${mock.url}${path}\`);`,
  assertReceived: (route) => `await ${EXPECT_STATEMENTS.assertReceived(route)}`,
  listRequests: 'await mock.requests()',
};

function formatTests(
  header: readonly string[],
  parameters: string,
  tests: readonly TestSource[],
): string {
  const blocks = tests.map(
    ({ title, paragraphs }) =>
      `test(${formatLiteral(title)}, async (${parameters}) => {\n${indent(paragraphs.join('\n\n'))}\n});`,
  );
  return `${[...header, ...blocks].join('\n\n')}\n`;
}

export function createRunnerTest(
  project: Project,
  runner: Runner,
  { setupMockArgument, isInBrowser }: { setupMockArgument: unknown; isInBrowser: boolean },
): FirstTest {
  return {
    file: project.createTestPath('mockwright', runner),
    statements: isInBrowser ? BROWSER_MODE_STATEMENTS : EXPECT_STATEMENTS,
    formatFile: (tests) => formatTestFile(project.getTestStyle(runner), setupMockArgument, tests),
  };
}

export function createNodeTest(project: Project, options: object): FirstTest {
  // Node collects the same file names as Vitest does, and strips types too.
  const file = project.createTestPath('mockwright', 'vitest').replace(/x$/, '');
  const isModule =
    /\.m.s$/.test(file) ||
    (!/\.c.s$/.test(file) &&
      (project.isModule || (file.endsWith('ts') && project.manifest['type'] !== 'commonjs')));
  const modules = isModule ? 'import' : 'require';
  const imports = [
    formatImport(modules, 'deepStrictEqual', 'node:assert'),
    formatImport(modules, 'test', 'node:test'),
    formatImport(modules, 'assertReceived, setupMock', 'mockwright/node-test'),
  ];
  const header = [imports.join('\n'), `const mock = setupMock(${formatLiteral(options)});`];
  return {
    file,
    statements: {
      ...EXPECT_STATEMENTS,
      assertEqual: (actual, expected) => `deepStrictEqual(${actual}, ${expected});`,
      assertReceived: (route) => `assertReceived(mock, '${route}');`,
    },
    formatFile: (tests) => formatTests(header, '', tests),
  };
}

export function createPlaywrightTest(project: Project): FirstTest {
  return {
    file: createPlaywrightTestPath(project),
    statements: {
      ...EXPECT_STATEMENTS,
      sendRequest: (path) => `const response = await request.get(\`\${mock.url}${path}\`);`,
    },
    formatFile: (tests) =>
      formatTests(
        [formatImport('import', 'expect, test', 'mockwright/playwright')],
        '{ mock, request }',
        tests,
      ),
  };
}
