import { parse } from '@babel/parser';
import type { File, Node, ObjectExpression, Statement } from '@babel/types';
import { formatImport, formatLiteral } from '../../features/authoring/draft/format-source.js';
import { detectLayout } from '../../storage/json-edit.js';

export type TextInsertion = [offset: number, text: string];

/** Functions that take the configuration as their last argument. */
const CONFIG_WRAPPER_PATTERN =
  /^(defineConfig|defineProject|mergeConfig|createJestConfig|createConfig)$/;
const MAX_RESOLUTION_STEPS = 20;

/**
 * A JavaScript or TypeScript configuration file. It is parsed but never run, and edits only insert
 * text.
 */
export class ScriptFile {
  readonly text: string;
  readonly #statements: Statement[];
  readonly #tokens: readonly { start: number; end: number }[];

  private constructor(text: string, { program, tokens }: File) {
    this.text = text;
    this.#statements = program.body;
    this.#tokens = tokens ?? [];
  }

  /** Returns `undefined` if `text` has a syntax error. */
  static tryParse(text: string): ScriptFile | undefined {
    try {
      return new ScriptFile(
        text,
        parse(text, { sourceType: 'unambiguous', plugins: ['typescript'], tokens: true }),
      );
    } catch {
      return undefined;
    }
  }

  /**
   * Returns the exported object literal, and the outermost expression that evaluates to that
   * object.
   */
  findConfiguration(): { object: ObjectExpression; expression: Node } | undefined {
    let expression = this.findExportedExpression();
    let node = expression;
    let scope = this.#statements;
    for (let step = 0; node && expression && step < MAX_RESOLUTION_STEPS; step++) {
      if (node.type === 'ObjectExpression') return { object: node, expression };
      if (node.type === 'TSAsExpression' || node.type === 'TSSatisfiesExpression')
        node = node.expression;
      else if (node.type === 'Identifier') node = findDeclaration(node.name, scope);
      else if (node.type === 'CallExpression') {
        const isConfigWrapper =
          node.callee.type === 'Identifier' && CONFIG_WRAPPER_PATTERN.test(node.callee.name);
        node = expression = isConfigWrapper ? node.arguments.at(-1) : undefined;
      } else if (isFunction(node)) {
        const { body } = node;
        if (body.type === 'BlockStatement') scope = [...body.body, ...scope];
        node = expression =
          body.type === 'BlockStatement' ? this.#findOnlyReturnValue(body.body) : body;
      } else return undefined;
    }
    return undefined;
  }

  /**
   * Whether an import of `name` could conflict with, or be shadowed by, an identifier in the file.
   */
  hasIdentifier(name: string): boolean {
    return this.#tokens.some((token) => this.text.slice(token.start, token.end) === name);
  }

  /** Returns source code for `value`, in the file's quote style. */
  formatLiteral(value: unknown): string {
    return this.#applyQuoteStyle(formatLiteral(value));
  }

  /**
   * Returns the text with `insertions` applied and with an `import` or `require` of `importName`,
   * whichever the file uses.
   */
  applyEdits(
    importName: string,
    moduleSpecifier: string,
    insertions: readonly TextInsertion[],
  ): string {
    const { lineBreak } = detectLayout(this.text);
    const isModule = this.#statements.some(({ type }) =>
      /^(Import|Export)\w+Declaration$|^ImportDeclaration$/.test(type),
    );
    const line = this.#applyQuoteStyle(
      formatImport(isModule ? 'import' : 'require', importName, moduleSpecifier),
    );
    const allInsertions = [this.#createImportInsertion(line, lineBreak), ...insertions];
    return allInsertions
      .toReversed()
      .toSorted(([left], [right]) => right - left)
      .reduce(
        (text, [offset, insertedText]) => text.slice(0, offset) + insertedText + text.slice(offset),
        this.text,
      );
  }

  #applyQuoteStyle(source: string): string {
    const countQuotes = (quote: string): number => this.text.split(quote).length;
    return countQuotes('"') > countQuotes("'") && !/["\\]/.test(source)
      ? source.replaceAll("'", '"')
      : source;
  }

  /**
   * A `@type` comment must stay with its statement. Any other leading comment may be a pragma that
   * must stay first.
   */
  #createImportInsertion(line: string, lineBreak: string): TextInsertion {
    const lastImport = this.#statements.findLast(({ type }) => type === 'ImportDeclaration');
    if (lastImport) {
      const trailingComment =
        /^[ \t]*\/\/[^\r\n]*/.exec(this.text.slice(getEndOffset(lastImport)))?.[0] ?? '';
      return [getEndOffset(lastImport) + trailingComment.length, lineBreak + line];
    }
    const [firstStatement] = this.#statements;
    const comment = firstStatement?.leadingComments?.findLast(({ value }) =>
      value.includes('@type'),
    );
    return [comment?.start ?? firstStatement?.start ?? 0, line + lineBreak + lineBreak];
  }

  findExportedExpression(): Node | undefined {
    const exports = this.#statements.flatMap((statement): Node[] => {
      if (statement.type === 'ExportDefaultDeclaration') return [statement.declaration];
      if (statement.type === 'TSExportAssignment') return [statement.expression];
      if (statement.type !== 'ExpressionStatement') return [];
      const { expression } = statement;
      const isExport =
        expression.type === 'AssignmentExpression' &&
        this.#getSourceText(expression.left) === 'module.exports';
      return isExport ? [expression.right] : [];
    });
    return exports.at(-1);
  }

  /**
   * Returns `undefined` if a branch has another `return`, since an edit would cover only one code
   * path.
   */
  #findOnlyReturnValue(statements: readonly Statement[]): Node | undefined {
    const branches = statements.filter(({ type }) => /^(If|Switch|Try)Statement$/.test(type));
    if (branches.some((branch) => /\breturn\b/.test(this.#getSourceText(branch)))) return undefined;
    return (
      statements.find((statement) => statement.type === 'ReturnStatement')?.argument ?? undefined
    );
  }

  #getSourceText(node: Node): string {
    return this.text.slice(getStartOffset(node), getEndOffset(node));
  }
}

export function getStartOffset(node: Node): number {
  return node.start ?? 0;
}

export function getEndOffset(node: Node): number {
  return node.end ?? 0;
}

export function findPropertyValue(object: Node | undefined, name: string): Node | undefined {
  if (object?.type !== 'ObjectExpression') return undefined;
  const matchingProperty = object.properties.findLast((property) => {
    if (property.type === 'SpreadElement') return false;
    const { key } = property;
    return key.type === 'Identifier'
      ? key.name === name
      : key.type === 'StringLiteral' && key.value === name;
  });
  return matchingProperty?.type === 'ObjectProperty' ? matchingProperty.value : matchingProperty;
}

function isFunction(
  node: Node,
): node is Extract<
  Node,
  { type: 'ArrowFunctionExpression' | 'FunctionExpression' | 'FunctionDeclaration' }
> {
  return /^(ArrowFunctionExpression|FunctionExpression|FunctionDeclaration)$/.test(node.type);
}

function findDeclaration(name: string, scope: readonly Statement[]): Node | undefined {
  for (const statement of scope) {
    const declaration =
      statement.type === 'ExportNamedDeclaration' ? statement.declaration : statement;
    if (declaration?.type === 'FunctionDeclaration' && declaration.id?.name === name)
      return declaration;
    if (declaration?.type !== 'VariableDeclaration') continue;
    const declarator = declaration.declarations.find(
      ({ id }) => id.type === 'Identifier' && id.name === name,
    );
    if (declarator) return declarator.init ?? undefined;
  }
  return undefined;
}
