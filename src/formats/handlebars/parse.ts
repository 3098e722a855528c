import { LIMITS } from '../../support/limits.js';
import { TemplateError } from './syntax.js';
import type { BlockStatement, TemplateStatement } from './syntax.js';
import { TagReader } from './tag-reader.js';

const SIGIL = /\{\{\/?|#\*\s*inline\b|#>|[#^/>&{!=]|\s*else(?![^\s~}])/y;

interface OpenBlock {
  /** The name that the closing tag must have. */
  name: string;
  first: BlockStatement;
  /** The block that an `else` attaches to: `first`, or the last block of an `else if` chain. */
  last: BlockStatement;
  parentStatements: TemplateStatement[];
  /** Each `else if` in a chain adds one level. */
  depth: number;
}

/**
 * Parses the dialect of Handlebars.java, which the JavaScript parser does not support: it has
 * `list.0`, custom delimiters, different escapes, and numbers that preserve their decimal point.
 */
export function parseTemplate(source: string): TemplateStatement[] {
  const start = source.indexOf('{{');
  const end = source.lastIndexOf('}}') + 2;
  if (start < 0 || end < start + 4) return [source];
  // WireMock leaves the text outside the outermost tags unchanged: escapes and `~` do not affect
  // it.
  const inner = new TemplateParser(source.slice(0, end), start).parse();
  return [source.slice(0, start), ...inner, source.slice(end)];
}

class TemplateParser {
  readonly #source: string;
  readonly #openBlocks: OpenBlock[] = [];
  #position: number;
  #statements: TemplateStatement[] = [];
  #openDelimiter = '{{';
  #closeDelimiter = '}}';
  #stripsNextText = false;

  constructor(source: string, start: number) {
    this.#source = source;
    this.#position = start;
  }

  parse(): TemplateStatement[] {
    while (this.#position < this.#source.length) this.#readTextAndTag();
    const unclosed = this.#openBlocks.at(-1);
    if (!unclosed) return this.#statements;
    const { first, name } = unclosed;
    throw new TemplateError(first.call.span, `it is never closed. Add {{/${name}}}.`);
  }

  #readTextAndTag(): void {
    const start = this.#source.indexOf(this.#openDelimiter, this.#position);
    let text = this.#source.slice(this.#position, start < 0 ? undefined : start);
    if (this.#stripsNextText) text = text.trimStart();
    this.#stripsNextText = false;
    if (start < 0) {
      this.#statements.push(text);
      this.#position = this.#source.length;
      return;
    }
    const tag = new TagReader(this.#source, start, this.#openDelimiter, this.#closeDelimiter);
    if (text.endsWith('\\')) {
      this.#statements.push(
        text.slice(0, -1),
        this.#openDelimiter,
        tag.readUntil(this.#closeDelimiter),
        this.#closeDelimiter,
      );
    } else {
      this.#statements.push(tag.consumeText('~') ? text.trimEnd() : text);
      this.#readTag(tag);
    }
    this.#position = tag.position;
  }

  #readTag(tag: TagReader): void {
    const sigil = tag.consumeToken(SIGIL)?.trim() ?? '';
    if (sigil === '!') return this.#skipComment(tag);
    if (sigil === '=') return this.#changeDelimiters(tag);
    if (sigil === '{{') return this.#readRawBlock(tag);
    if (sigil === '/') this.#closeBlock(tag);
    else if (sigil === 'else') this.#readElse(tag);
    else if (sigil === '^' && tag.consumeToken(/\s*(?=[~}])/y) !== undefined) this.#readElse(tag);
    else if (sigil === '^') this.#openBlock(tag, 'inverted', tag.readName());
    else if (sigil === '#') this.#openBlock(tag, 'section', tag.readName());
    else if (sigil === '#>') this.#openBlock(tag, 'partial', tag.readPartialName());
    else if (sigil.startsWith('#*')) this.#openBlock(tag, 'inline', 'inline');
    else if (sigil === '>') {
      const call = tag.readInvocation(tag.readPartialName());
      this.#statements.push({ kind: 'partial', call, blockParams: [] });
    } else this.#statements.push({ kind: 'output', call: tag.readInvocation() });
    this.#stripsNextText = tag.readTagEnd(sigil === '{' ? '}' : '');
  }

  #skipComment(tag: TagReader): void {
    const isLong = this.#source.startsWith('--', tag.position);
    tag.readUntil(isLong ? `--${this.#closeDelimiter}` : this.#closeDelimiter);
  }

  #changeDelimiters(tag: TagReader): void {
    const [openDelimiter, closeDelimiter, extraDelimiter] = tag
      .readUntil(`=${this.#closeDelimiter}`)
      .trim()
      .split(/\s+/);
    if (!openDelimiter || !closeDelimiter || extraDelimiter)
      tag.fail('it must name two delimiters, as in {{=<% %>=}}.');
    this.#openDelimiter = openDelimiter;
    this.#closeDelimiter = closeDelimiter;
  }

  #readRawBlock(tag: TagReader): void {
    const call = tag.readInvocation();
    tag.readUntil('}}}}');
    const body = [tag.readUntil(`{{{{/${call.name}}}}}`)];
    this.#statements.push({ kind: 'section', call, blockParams: [], body });
  }

  #openBlock(tag: TagReader, kind: BlockStatement['kind'], name: string): void {
    const parentStatements = this.#statements;
    const depth = (this.#openBlocks.at(-1)?.depth ?? 0) + 1;
    const block = this.#startBody(tag, kind, name, depth);
    parentStatements.push(block);
    this.#openBlocks.push({ name, first: block, last: block, parentStatements, depth });
  }

  #startBody(
    tag: TagReader,
    kind: BlockStatement['kind'],
    name: string,
    depth: number,
  ): BlockStatement {
    if (depth > LIMITS.nestingDepth) {
      tag.fail(`it nests past the limit of ${LIMITS.nestingDepth} levels.`);
    }
    this.#statements = [];
    const call = tag.readInvocation(name);
    return { kind, call, blockParams: tag.readBlockParams(), body: this.#statements };
  }

  #readElse(tag: TagReader): void {
    const openBlock = this.#openBlocks.at(-1) ?? tag.fail('it is outside any block.');
    if (tag.consumeToken(/\s*(?=[~}])/y) !== undefined) {
      openBlock.last.elseBody = this.#statements = [];
      return;
    }
    const chainedBlock = this.#startBody(tag, 'section', tag.readName(), ++openBlock.depth);
    openBlock.last.elseBody = [chainedBlock];
    openBlock.last = chainedBlock;
  }

  #closeBlock(tag: TagReader): void {
    const name = tag.readName();
    const openBlock = this.#openBlocks.pop() ?? tag.fail('no block is open here.');
    if (openBlock.name !== name) tag.fail(`the open block needs {{/${openBlock.name}}} first.`);
    this.#statements = openBlock.parentStatements;
  }
}
