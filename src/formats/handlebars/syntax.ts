import { MockwrightError } from '../../support/errors.js';
import { getLineNumber } from '../../support/json.js';
import { truncate } from '../../support/text.js';
import type { TemplateValue } from './values.js';

/** The location of a tag in its template. */
export interface SourceSpan {
  source: string;
  start: number;
  end: number;
}

/** A name with its arguments, as in `upper name` or plain `name`. */
export interface Invocation {
  name: string;
  params: TemplateArgument[];
  hash: [name: string, value: TemplateArgument][];
  span: SourceSpan;
}

export type TemplateArgument =
  | { kind: 'literal'; value: TemplateValue }
  | { kind: 'path'; path: string }
  | { kind: 'call'; call: Invocation };

export interface BlockStatement {
  /** `inline` defines a partial, and `partial` uses one, with `body` as its fallback. */
  kind: 'section' | 'inverted' | 'inline' | 'partial';
  call: Invocation;
  blockParams: string[];
  body?: TemplateStatement[];
  elseBody?: TemplateStatement[];
}

export type TemplateStatement = string | { kind: 'output'; call: Invocation } | BlockStatement;

export function getSpanLine({ source, start }: SourceSpan): number {
  return getLineNumber(source, start);
}

/**
 * An error in one tag. The message quotes the tag, with its line number in a multi-line template.
 */
export class TemplateError extends MockwrightError {
  readonly span: SourceSpan;

  constructor(span: SourceSpan, reason: string) {
    const tag = truncate(span.source.slice(span.start, span.end).replace(/\s+/g, ' '), 120);
    const line = span.source.includes('\n') ? ` on line ${getSpanLine(span)}` : '';
    super(`${tag}${line}: ${reason}`);
    this.span = span;
  }
}
