import type { CallExpression, MemberExpression, Node, Program } from '@babel/types';
import { readText } from '../../../storage/files.js';
import { resolvePathInside } from '../../../storage/path-confinement.js';
import { MockwrightError } from '../../../support/errors.js';
import { findSecrets } from '../../../support/secrets/find-secrets.js';
import type { FaultFinding } from '../../faults/latest-findings.js';
import { REDACTED } from '../../record/rewrite-capture.js';
import type { TestDraft } from '../draft/draft-test.js';
import { formatImport, formatLiteral } from '../draft/format-source.js';
import type { Project, Runner, TestStyle } from '../project.js';
import { createFindingCheck } from './format-check.js';
import { isMethodCall, listDescendants, locateTest, parseProgram } from './test-file.js';
import type { TestCallback } from './test-file.js';

// The entry of a lazy chunk, because it needs the JavaScript parser.

type TextEdit = [start: number, end: number, text: string];

/**
 * Returns a copy of the file of `finding` with only its test, which there receives the finding's
 * response and fails until the app is fixed. Writes nothing.
 */
export function draftFindingTest(
  project: Project,
  finding: FaultFinding,
  runner: Runner,
  title: string = `${finding.operation} with ${finding.variant}: no ${finding.kind}`,
): TestDraft {
  const path = resolvePathInside(project.directory, finding.file, 'the project');
  const text = readText(path, finding.file).replaceAll('\r\n', '\n');
  const program = parseProgram(text, path);
  const test = program && locateTest(program, finding.test);
  if (!program || !test) throw createManualDraftError(finding, 'cannot be located');
  if (runner === 'jest' && !test.isTable && test.callback.params.length > 0)
    throw createManualDraftError(finding, 'takes a done callback');
  const mockName = findMockName(program, test.callback);
  const code = applyEdits(text, [
    ...(mockName ? [] : [createSetupEdit(program, project.getTestStyle(runner))]),
    toEdit(test.title, formatLiteral(title)),
    toEdit(test.callback, formatCallback(text, test.callback, finding, mockName ?? 'mock')),
    ...test.otherStatements.map((statement) => createRemovalEdit(text, statement)),
  ]);
  const redactedCode = redactLiterals(code, path);
  const warnings = [
    redactedCode !== code && `${REDACTED} replaces a credential. Copy it from ${finding.file}.`,
    code.includes('useFakeTimers') &&
      'The file uses fake timers, so check that the test advances them until the app is done.',
  ];
  return {
    runner,
    file: findUnusedPath(project, finding),
    code: redactedCode,
    warnings: warnings.filter((warning) => warning !== false),
  };
}

function createManualDraftError(
  { test, file, stub }: FaultFinding,
  reason: string,
): MockwrightError {
  return new MockwrightError(
    `The test "${test}" in ${file} ${reason}, so it cannot be drafted. Copy it, and add this after its stubs: ${stub}`,
  );
}

function getSource(text: string, { start, end }: Node): string {
  return text.slice(start as number, end as number);
}

function toEdit({ start, end }: Node, text: string): TextEdit {
  return [start as number, end as number, text];
}

/** Adds `const mock = setupMock()` after the imports, for a file that relies on a preset. */
function createSetupEdit(program: Program, { modules, runner }: TestStyle): TextEdit {
  const lastImport = program.body.findLast(({ type }) => type === 'ImportDeclaration');
  const style = program.sourceType === 'module' ? 'import' : modules;
  const setup = `${formatImport(style, 'setupMock', `mockwright/${runner}`)}\n\nconst mock = setupMock();`;
  const offset = lastImport?.end ?? program.body[0]?.start ?? 0;
  return [offset, offset, lastImport ? `\n${setup}` : `${setup}\n`];
}

/** Also removes the comments and blank lines before `statement`. */
function createRemovalEdit(text: string, statement: Node): TextEdit {
  const start = statement.leadingComments?.[0]?.start ?? (statement.start as number);
  const isFirst = text.slice(0, start).trim() === '';
  return [
    isFirst ? (statement.start as number) : text.slice(0, start).trimEnd().length,
    statement.end as number,
    '',
  ];
}

/** `edits` must not overlap. Those with the same start apply in their order. */
function applyEdits(text: string, edits: readonly TextEdit[]): string {
  let result = '';
  let copiedOffset = 0;
  for (const [start, end, replacement] of edits.toSorted((left, right) => left[0] - right[0])) {
    result += text.slice(copiedOffset, start) + replacement;
    copiedOffset = end;
  }
  return result + text.slice(copiedOffset);
}

/** Returns the variable that contains the mock in `callback`, or `undefined` if there is none. */
function findMockName(program: Program, callback: TestCallback): string | undefined {
  const [stubCall] = listStubCalls(callback);
  const receiver = stubCall && (stubCall.callee as MemberExpression).object;
  if (receiver?.type === 'Identifier') return receiver.name;
  const imports = program.body.filter(({ type }) => type === 'ImportDeclaration');
  const isBound = [...callback.params, ...imports]
    .flatMap(listDescendants)
    .some((node) => node.type === 'Identifier' && node.name === 'mock');
  if (isBound) return 'mock';
  for (const node of listDescendants(program)) {
    if (node.type !== 'VariableDeclarator' || node.id.type !== 'Identifier') continue;
    const callee = node.init?.type === 'CallExpression' ? node.init.callee : undefined;
    if (callee?.type === 'Identifier' && callee.name === 'setupMock') return node.id.name;
  }
  return undefined;
}

function listStubCalls(node: Node): CallExpression[] {
  return listDescendants(node).filter((child) => isMethodCall(child, 'stub'));
}

/** Returns the method and the path segments of a stub's literal route. */
function splitRoute({ arguments: [route] }: CallExpression): string[] | undefined {
  return route?.type === 'StringLiteral' ? route.value.split('?')[0]?.split('/') : undefined;
}

/** Whether `statement` may add a stub that takes precedence over an earlier one for `route`. */
function mayOverrideRoute(statement: Node, route: readonly string[]): boolean {
  const isVariable = (segment: string): boolean => /[{:*]/.test(segment);
  const overlaps = (segment: string, index: number): boolean =>
    segment === route[index] || isVariable(segment) || isVariable(route[index] ?? '');
  return (
    listDescendants(statement).some((node) => isMethodCall(node, 'reset')) ||
    listStubCalls(statement).some((call) => splitRoute(call)?.every(overlaps) ?? true)
  );
}

function formatCallback(
  text: string,
  callback: TestCallback,
  finding: FaultFinding,
  mockName: string,
): string {
  const { body } = callback;
  const [stubCall] = listStubCalls(parseProgram(finding.stub, '') ?? body);
  const route = (stubCall && splitRoute(stubCall)) ?? finding.operation.split('/');
  const statements = body.type === 'BlockStatement' ? body.body : [];
  const setupCount =
    statements.findLastIndex((statement) => mayOverrideRoute(statement, route)) + 1;
  const sources = statements.map((statement) => getSource(text, statement));
  const steps =
    statements.length > 0 ? sources.slice(setupCount) : [`return ${getSource(text, body)};`];
  const { before, readsError, after } = createFindingCheck(
    finding,
    `${mockName}.requests(${formatLiteral(route.join('/'))})`,
  );
  const line = text.slice(text.lastIndexOf('\n', callback.start as number) + 1);
  const margin = /^[ \t]*/.exec(line)?.[0] ?? '';
  const indentGenerated = (source: string): string => source.replace(/^/gm, `${margin}  `);
  // Only the first line of the user's statement moves, because the others may be in a template literal.
  const lines = [
    ...sources.slice(0, setupCount).map((source) => `${margin}  ${source}`),
    ...[
      finding.stub.replace(/^mock\b/, () => mockName),
      ...before,
      '// The steps of the original test. Its assertions may fail with this response.',
      `${readsError ? 'const error = ' : ''}await (async () => {`,
    ].map(indentGenerated),
    ...steps.map((source) => `${margin}    ${source}`),
    ...['})().then(() => undefined, (thrown) => thrown);', ...after].map(indentGenerated),
  ];
  const parameters = callback.params.map((parameter) => getSource(text, parameter)).join(', ');
  return `async (${parameters}) => {\n${lines.join('\n')}\n${margin}}`;
}

/** Replaces the credentials inside string literals only, so that the code remains valid. */
function redactLiterals(code: string, fileName: string): string {
  const program = parseProgram(code, fileName);
  const literals = (program ? listDescendants(program) : []).filter(
    ({ type }) => type === 'StringLiteral' || type === 'TemplateElement',
  );
  const isInLiteral = ({ start, end }: { start: number; end: number }): boolean =>
    literals.some((node) => {
      const quoteLength = node.type === 'StringLiteral' ? 1 : 0;
      return (
        (node.start as number) + quoteLength <= start && end <= (node.end as number) - quoteLength
      );
    });
  const secrets = findSecrets(code).filter(isInLiteral);
  return applyEdits(
    code,
    secrets.map(({ start, end }) => [start, end, REDACTED]),
  );
}

/** The draft is beside the original, so that its relative imports work and the runner collects it. */
function findUnusedPath(project: Project, { file, kind }: FaultFinding): string {
  const createPath = (label: string): string =>
    file.replace(/(\.(test|spec))?\.\w+$/, (ending) => `-${label}${ending}`);
  let path = createPath(kind);
  for (let suffix = 2; project.hasFile(path); suffix++) path = createPath(`${kind}-${suffix}`);
  return path;
}
