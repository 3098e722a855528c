import { parse } from '@babel/parser';
import type {
  ArrowFunctionExpression,
  CallExpression,
  FunctionExpression,
  Node,
  Program,
} from '@babel/types';

export type TestCallback = ArrowFunctionExpression | FunctionExpression;

/** A call with a title and a callback, such as `test(…)`, `describe(…)` or `it.each(rows)(…)`. */
interface TitledCall {
  statement: Node;
  title: Node;
  callback: TestCallback;
  isTable: boolean;
  /** Matches the names of its `describe` blocks and its own, joined by ` > `. */
  namePattern: string;
  ancestors: TitledCall[];
}

export interface LocatedTest {
  title: Node;
  callback: TestCallback;
  /** Whether it is a `test.each`, whose callback receives a row. */
  isTable: boolean;
  /** The statements of the other tests and `describe` blocks. None contains another. */
  otherStatements: Node[];
}

const TITLE_PLACEHOLDER = /%[sdifjoOp#$]|\$[\w.#]+/;

/** Returns `undefined` if `text`, from the file `fileName`, has a syntax error. */
export function parseProgram(text: string, fileName: string): Program | undefined {
  const jsxPlugins = /\.[cm]?ts$/.test(fileName) ? [] : (['jsx'] as const);
  try {
    return parse(text, {
      sourceType: 'unambiguous',
      plugins: ['typescript', 'decorators-legacy', ...jsxPlugins],
    }).program;
  } catch {
    return undefined;
  }
}

function listChildren(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter((child): child is Node => typeof (child as Node | undefined)?.type === 'string');
}

/** Returns `node` and all nodes below it, each before its children. */
export function listDescendants(node: Node): Node[] {
  return [node, ...listChildren(node).flatMap(listDescendants)];
}

/** Whether `node` calls a method called `name`. */
export function isMethodCall(node: Node, name: string): node is CallExpression {
  const callee = node.type === 'CallExpression' ? node.callee : undefined;
  return (
    callee?.type === 'MemberExpression' &&
    callee.property.type === 'Identifier' &&
    callee.property.name === name
  );
}

/** Finds the test whose full name is `name`. A literal title takes precedence over a computed one. */
export function locateTest(program: Program, name: string): LocatedTest | undefined {
  const calls = listTitledCalls(program, []);
  const test =
    calls.find(({ namePattern }) => namePattern === toLiteralPattern(name.split(' > '))) ??
    calls.findLast(({ namePattern }) => new RegExp(`^${namePattern}$`, 's').test(name));
  if (!test) return undefined;
  const retainedCalls = [...test.ancestors, test];
  const otherCalls = calls.filter(
    (call) =>
      !retainedCalls.includes(call) &&
      call.ancestors.every((ancestor) => test.ancestors.includes(ancestor)),
  );
  return { ...test, otherStatements: otherCalls.map(({ statement }) => statement) };
}

function toLiteralPattern(titles: readonly string[]): string {
  return titles.map((title) => RegExp.escape(title)).join(' > ');
}

function listTitledCalls(node: Node, ancestors: TitledCall[]): TitledCall[] {
  const call = toTitledCall(node, ancestors);
  if (call) return [call, ...listTitledCalls(call.callback, [...ancestors, call])];
  return listChildren(node).flatMap((child) => listTitledCalls(child, ancestors));
}

function toTitledCall(statement: Node, ancestors: TitledCall[]): TitledCall | undefined {
  if (statement.type !== 'ExpressionStatement' || statement.expression.type !== 'CallExpression')
    return undefined;
  const { callee, arguments: args } = statement.expression;
  const [title] = args;
  const callback = args.find(
    (arg) => arg.type === 'ArrowFunctionExpression' || arg.type === 'FunctionExpression',
  );
  const calleeName = getRootName(callee);
  if (!title || !callback || title === callback) return undefined;
  if (!/^[fx]?(it|describe|suite)$|^test$|Test$/.test(calleeName)) return undefined;
  const isTable = callee.type === 'CallExpression' || callee.type === 'TaggedTemplateExpression';
  const titlePatterns = [ancestors.at(-1)?.namePattern, toTitlePattern(title, isTable)];
  const namePattern = titlePatterns.filter((pattern) => pattern !== undefined).join(' > ');
  return { statement, title, callback, isTable, namePattern, ancestors };
}

/** Returns `test` for the callee `test.concurrent.each(rows)`. */
function getRootName(node: Node): string {
  if (node.type === 'MemberExpression') return getRootName(node.object);
  if (node.type === 'CallExpression') return getRootName(node.callee);
  if (node.type === 'TaggedTemplateExpression') return getRootName(node.tag);
  return node.type === 'Identifier' ? node.name : '';
}

function toTitlePattern(title: Node, isTable: boolean): string {
  let literals = ['', ''];
  if (title.type === 'StringLiteral') literals = [title.value];
  if (title.type === 'TemplateLiteral')
    literals = title.quasis.map(({ value }) => value.cooked ?? '');
  return literals
    .flatMap((text) => (isTable ? text.split(TITLE_PLACEHOLDER) : text))
    .map((text) => toLiteralPattern(text.split(' > ')))
    .join('.*');
}
