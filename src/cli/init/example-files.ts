import { join } from 'node:path';
import type { TestSource } from '../../features/authoring/draft/format-source.js';
import type { Project } from '../../features/authoring/project.js';
import { listVisibleEntries } from '../../storage/files.js';
import { formatJsonFile } from '../../support/json.js';
import type { FirstTest } from './first-tests.js';
import type { InitChange } from './init-change.js';

const EXAMPLE_MAPPING = {
  request: { method: 'GET', urlPath: '/hello' },
  response: {
    status: 200,
    headers: { 'Content-Type': 'application/json' },
    jsonBody: { greeting: 'Hello' },
  },
};

function createTestSources({
  statements,
}: FirstTest): Record<'mappingFile' | 'stub' | 'smoke', TestSource> {
  const assertJson = (expected: string): string =>
    statements.assertEqual('await response.json()', expected);
  return {
    mappingFile: {
      title: 'responds from a mapping file',
      paragraphs: [
        statements.sendRequest('/hello'),
        `${assertJson("{ greeting: 'Hello' }")}\n${statements.assertReceived('GET /hello')}`,
      ],
    },
    stub: {
      title: 'responds from a stub, for one test',
      paragraphs: [
        "mock.stub('GET /users/{id}').reply(200, { name: 'Ada' });",
        statements.sendRequest('/users/7'),
        assertJson("{ name: 'Ada' }"),
      ],
    },
    smoke: {
      title: 'the mock runs',
      paragraphs: [statements.assertEqual(statements.listRequests, '[]')],
    },
  };
}

export interface ExampleFileOptions {
  root: string;
  firstTest: FirstTest;
  /** Whether the runner's configuration names an OpenAPI document. */
  hasOpenapiOption: boolean;
  /** Whether the test's mock is known to load `root`. */
  loadsRoot: boolean;
}

/** Plans a passing test, and an example mapping if `root` is empty. */
export function planExampleFiles(
  project: Project,
  { root, firstTest, hasOpenapiOption, loadsRoot }: ExampleFileOptions,
): InitChange[] {
  const isEmpty = (name: string): boolean =>
    listVisibleEntries(join(project.directory, root, name)).length === 0;
  const isRootEmpty = ['mappings', 'openapi', 'scenarios'].every(isEmpty);
  const mappingChange: InitChange = isRootEmpty
    ? {
        action: 'create',
        file: `${root}/mappings/hello.json`,
        content: formatJsonFile(EXAMPLE_MAPPING),
        reason: 'an example mapping',
      }
    : { action: 'keep', file: root, reason: 'it has mocks already' };
  const { file } = firstTest;
  if (project.hasFile(file)) return [mappingChange, { action: 'keep', file, reason: 'it exists' }];
  const { mappingFile, stub, smoke } = createTestSources(firstTest);
  // With an OpenAPI document, an example route would violate the contract and count as drift.
  const hasContract = hasOpenapiOption || !isEmpty('openapi');
  const tests = hasContract ? [smoke] : [...(isRootEmpty && loadsRoot ? [mappingFile] : []), stub];
  const content = firstTest.formatFile(tests);
  return [mappingChange, { action: 'create', file, content, reason: 'a first test' }];
}
