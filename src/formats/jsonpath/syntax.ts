import type { JavaRegex } from '../java-regex/java-regex.js';

export interface JsonPathSyntax {
  /** `$` is the document, and `@` is the current item of a filter. */
  from: '$' | '@';
  steps: JsonPathStep[];
}

export type JsonPathStep =
  | { kind: 'names'; names: string[] }
  | { kind: 'indexes'; indexes: number[] }
  | { kind: 'slice'; from: number | undefined; to: number | undefined }
  | { kind: 'wildcard' }
  | { kind: 'scan' }
  | { kind: 'filter'; condition: FilterCondition }
  | { kind: 'function'; name: string; parameters: JsonPathOperand[] };

export type JsonPathOperand = { path: JsonPathSyntax } | { literal: unknown };

export type FilterCondition =
  | { kind: 'and' | 'or'; parts: FilterCondition[] }
  | { kind: 'not'; part: FilterCondition }
  | { kind: 'exists'; path: JsonPathSyntax }
  | { kind: 'regex'; operand: JsonPathOperand; regex: JavaRegex }
  | { kind: 'compare'; left: JsonPathOperand; operator: string; right: JsonPathOperand };
