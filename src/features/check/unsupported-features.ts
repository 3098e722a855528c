import { join } from 'node:path';
import { findUnknownExtensions } from '../../core/respond/extensions.js';
import type { ScenarioView } from '../../core/stubs/scenario-view.js';
import type { StubMapping } from '../../formats/wiremock/types.js';
import { listFiles } from '../../storage/files.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import { catchMockwrightError } from '../../support/errors.js';
import { createFileFinding, createStubFinding } from './finding.js';
import type { FieldDiagnostic, Finding } from './finding.js';

/** Maps each WireMock or Traffic Parrot directory for a non-HTTP feature to that feature's name. */
const UNSUPPORTED_DIRECTORIES: Record<string, string> = {
  'grpc-mappings': "Traffic Parrot's gRPC mappings",
  'jms-mappings': 'JMS',
  'ibm-mq-mappings': 'IBM MQ',
  'thrift-mappings': 'Thrift',
  extensions: 'Java extensions',
};

function listFileLabels({ path, label }: ScenarioDirectory, subdirectory: string): string[] {
  // A symbolic link that points outside `mappings` is reported when the mappings load.
  const names = catchMockwrightError(() => listFiles(join(path, subdirectory), label)) ?? [];
  return names.map((name) => `${label}/${subdirectory}/${name}`);
}

function findUnsupportedFiles(directory: ScenarioDirectory): Finding[] {
  return Object.entries(UNSUPPORTED_DIRECTORIES).flatMap(([subdirectory, kind]) =>
    listFileLabels(directory, subdirectory)
      // The root may be a project directory with unrelated sources in `extensions`.
      .filter((file) => subdirectory.endsWith('-mappings') || /\.jar$/i.test(file))
      .map((file) =>
        createFileFinding(
          'unsupported',
          file,
          `mockwright cannot run ${kind}, so this file has no effect. Serve it with the tool that it was made for.`,
        ),
      ),
  );
}

export function findIgnoredFiles(directory: ScenarioDirectory): Finding[] {
  return listFileLabels(directory, 'mappings')
    .filter((file) => /\.(ya?ml|json[5c]|json\.txt)$/i.test(file))
    .map((file) =>
      createFileFinding(
        'ignored-file',
        file,
        'Only files that end in .json are loaded. Convert it to a .json file, or move it out of mappings/.',
      ),
    );
}

function* findJavaExtensions(mapping: StubMapping): Generator<FieldDiagnostic> {
  for (const { path, message } of findUnknownExtensions(mapping))
    yield { rule: 'unsupported', field: path, message: `makes its requests fail. ${message}` };
  const { customMatcher } = mapping.request;
  if (!customMatcher) return;
  yield {
    rule: 'unsupported',
    field: ['request', 'customMatcher'],
    message: `makes its requests fail. "${customMatcher.name}" is a Java extension, which cannot run. Use the built-in matchers, or "where" in a test.`,
  };
}

/** Returns a finding for each non-HTTP file and each Java extension in `scenario`. */
export function findUnsupportedFeatures(scenario: ScenarioView): Finding[] {
  const { directory } = scenario;
  return [
    ...(directory ? findUnsupportedFiles(directory) : []),
    ...scenario
      .listLoadedStubs()
      .flatMap((stub) =>
        [...findJavaExtensions(stub.mapping)].map((diagnostic) =>
          createStubFinding(stub, diagnostic),
        ),
      ),
  ];
}
