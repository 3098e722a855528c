import { LIMITS } from '../../support/limits.js';
import { TemplateError } from './syntax.js';
import type { Invocation, SourceSpan, TemplateArgument } from './syntax.js';
import { createDouble } from './values.js';

const SPACE = /\s*/y;
const NAME = /(?:[\p{L}_$@:.]|\[[^[\]]+\])(?:[\p{L}\p{M}\p{N}_$@:./-]|(?<=[./])\[[^[\]]+\])*/uy;
const QUOTED = /"(?:\\"|[^"])*"|'(?:\\'|[^'])*'/y;
const NUMBER = /-?\d+(?:\.\d+)?(?![\w.])/y;
const BOOLEAN = /(?:true|false)(?![\p{L}\p{N}_$@:./-])/uy;
const OPTION_NAME = /[\p{L}_$@][\p{L}\p{N}_$:.-]*\s*=\s*/uy;
const BLOCK_PARAMS = /as\s+\|[^|]*\|/y;

/** Parses the content between the delimiters of one tag. */
export class TagReader {
  readonly span: SourceSpan;
  position: number;
  readonly #closeDelimiter: string;

  constructor(source: string, start: number, openDelimiter: string, closeDelimiter: string) {
    const end = source.indexOf(closeDelimiter, start + openDelimiter.length);
    this.span = { source, start, end: end < 0 ? source.length : end + closeDelimiter.length };
    this.position = start + openDelimiter.length;
    this.#closeDelimiter = closeDelimiter;
  }

  fail(reason: string): never {
    throw new TemplateError(this.span, reason);
  }

  consumeToken(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    const token = pattern.exec(this.span.source)?.[0];
    this.position += token?.length ?? 0;
    return token;
  }

  consumeText(text: string): boolean {
    const isMatch = this.span.source.startsWith(text, this.position);
    if (isMatch) this.position += text.length;
    return isMatch;
  }

  /** Advances past the next occurrence of `end`, and returns the text before it. */
  readUntil(end: string): string {
    const endIndex = this.span.source.indexOf(end, this.position);
    if (endIndex < 0) this.fail(`it is never closed. Add ${end}.`);
    const text = this.span.source.slice(this.position, endIndex);
    this.position = endIndex + end.length;
    return text;
  }

  readName(): string {
    this.consumeToken(SPACE);
    if (this.consumeToken(BOOLEAN) !== undefined)
      this.fail('true and false are values, not names.');
    return (
      this.consumeToken(NAME) ??
      this.fail('a name must follow the braces. For literal braces, write {{val "{{"}}.')
    );
  }

  /** A partial's name may be quoted. */
  readPartialName(): string {
    this.consumeToken(SPACE);
    return this.consumeToken(QUOTED)?.slice(1, -1) ?? this.readName();
  }

  readInvocation(name: string = this.readName(), depth: number = 0): Invocation {
    if (depth > LIMITS.nestingDepth) {
      this.fail(`it nests past the limit of ${LIMITS.nestingDepth} levels.`);
    }
    const call: Invocation = { name, params: [], hash: [], span: this.span };
    while (!this.#isAtEndOfCall()) {
      const option = this.consumeToken(OPTION_NAME)?.replace(/\s*=\s*$/, '');
      if (option !== undefined) call.hash.push([option, this.#readArgument(depth)]);
      else if (call.hash.length === 0) call.params.push(this.#readArgument(depth));
      else this.fail('arguments must come before name=value options.');
    }
    return call;
  }

  readBlockParams(): string[] {
    return this.consumeToken(BLOCK_PARAMS)?.split('|')[1]?.trim().split(/\s+/) ?? [];
  }

  /**
   * Consumes the closing delimiter. Returns `true` if a `~` strips the white space that follows.
   */
  readTagEnd(extraBraces: string = ''): boolean {
    this.consumeToken(SPACE);
    const hasExtra = this.consumeText(extraBraces);
    const stripsWhiteSpace = this.consumeText('~');
    if (!hasExtra || !this.consumeText(this.#closeDelimiter)) {
      this.fail(`it must end with ${extraBraces}${this.#closeDelimiter}.`);
    }
    this.span.end = this.position;
    if (
      this.#closeDelimiter === '}}' &&
      !stripsWhiteSpace &&
      this.span.source[this.position] === '}'
    ) {
      this.fail('a third brace follows it. Put a space before that brace.');
    }
    return stripsWhiteSpace;
  }

  #isAtEndOfCall(): boolean {
    this.consumeToken(SPACE);
    const { source } = this.span;
    BLOCK_PARAMS.lastIndex = this.position;
    return (
      ')~}'.includes(source[this.position] ?? ')') ||
      source.startsWith(this.#closeDelimiter, this.position) ||
      BLOCK_PARAMS.test(source)
    );
  }

  #readArgument(depth: number): TemplateArgument {
    if (this.consumeText('(')) {
      const call = this.readInvocation(this.readName(), depth + 1);
      return this.consumeText(')') ? { kind: 'call', call } : this.fail('a ( is never closed.');
    }
    const quoted = this.consumeToken(QUOTED);
    if (quoted !== undefined) return { kind: 'literal', value: unquote(quoted) };
    const number = this.consumeToken(NUMBER);
    if (number !== undefined) return { kind: 'literal', value: parseNumberLiteral(number) };
    const booleanText = this.consumeToken(BOOLEAN);
    if (booleanText !== undefined) return { kind: 'literal', value: booleanText === 'true' };
    const path = this.consumeToken(NAME);
    if (path !== undefined && this.span.source[this.position] !== '[')
      return { kind: 'path', path };
    return this.#failOnUnexpectedCharacter();
  }

  #failOnUnexpectedCharacter(): never {
    const character = this.span.source[this.position];
    return this.fail(
      character === '\\'
        ? 'it contains a backslash. Within a jsonBody, quote arguments with single quotes.'
        : `${JSON.stringify(character ?? 'the end')} is unexpected. Quote text, and write an index or a name with special characters as list.[0] or map.[a b].`,
    );
  }
}

function unquote(quoted: string): string {
  const quote = quoted[0] as string;
  return quoted.replaceAll(`\\${quote}`, quote).slice(1, -1);
}

/** Handlebars.java parses an integer literal outside the 32-bit range as a double. */
function parseNumberLiteral(text: string): ReturnType<typeof createDouble> | number {
  const value = Number(text);
  return text.includes('.') || value !== (value | 0) ? createDouble(value) : value | 0;
}
