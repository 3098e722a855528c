import { parse } from '@babel/parser';
import type { Node } from '@babel/types';
import { existsSync, readFileSync } from '../../../support/file-system.js';
import type { StackFrame } from '../run-types.js';

/** Reads the source at the frames of a stack trace, which the runner has source-mapped. */
export class SourceFiles {
  readonly #textsByFile = new Map<string, string>();
  readonly #programsByFile = new Map<string, Node | undefined>();

  /** Returns `''` if the file or the line does not exist. */
  getLine({ file, line }: StackFrame): string {
    return this.#getText(file).split('\n')[line - 1] ?? '';
  }

  /** Whether the code at `frame` constructs an error, as in `throw new TypeError('…')`. */
  isErrorConstruction(frame: StackFrame): boolean {
    const text = this.getLine(frame).slice(frame.column - 1);
    return /^\s*(throw\s+)?(new\s+)?\w*Error\s*\(/.test(text);
  }

  /** Whether a `catch` encloses `frame`. It is assumed to if the file cannot be parsed. */
  isInsideCatchScope({ file, line }: StackFrame): boolean {
    const program = this.#programsByFile.getOrInsertComputed(file, () => this.#parseFile(file));
    return program === undefined || hasEnclosingCatch(program, line);
  }

  #getText(file: string): string {
    return this.#textsByFile.getOrInsertComputed(file, () =>
      existsSync(file) ? readFileSync(file, 'utf8') : '',
    );
  }

  #parseFile(file: string): Node | undefined {
    try {
      return parse(this.#getText(file), {
        sourceType: 'unambiguous',
        errorRecovery: true,
        plugins: [
          'typescript',
          'decorators-legacy',
          ...(/\.[cm]?ts$/.test(file) ? [] : ['jsx' as const]),
        ],
      }).program;
    } catch {
      return undefined;
    }
  }
}

function containsLine(value: unknown, line: number): value is Node {
  const { loc } = Object(value) as Partial<Node>;
  return Boolean(loc && loc.start.line <= line && line <= loc.end.line);
}

function hasEnclosingCatch(node: Node, line: number): boolean {
  if (node.type === 'TryStatement' && node.handler && containsLine(node.block, line)) return true;
  if (node.type === 'MemberExpression' && node.property.type === 'Identifier')
    if (node.property.name === 'catch' || node.property.name === 'allSettled') return true;
  return Object.values(node)
    .flat()
    .some((child) => containsLine(child, line) && hasEnclosingCatch(child, line));
}
