/**
 * Flags, quoting, multi-character escapes and nested classes change the meaning of adjacent
 * characters.
 */
const UNSUPPORTED_SYNTAX = /\(\?[a-zA-Z-]|\\[^dDwWsSbB\W_]|\[\^?\]|\[[^\]]*\[/;
const TOKEN = /\\.|\[(?:\\.|[^\]\\])*\]|\{\d[^}]*\}|./gsu;
const QUANTIFIER = /^(?:[*+?]|\{.+)$/s;

/**
 * Returns the runs of literal text in `expression`, split at each variable part. Every match starts
 * with the first run and ends with the last; either may be empty. Returns `undefined` if that
 * cannot be guaranteed.
 */
export function extractLiteralRuns(expression: string): string[] | undefined {
  const source = expression.replace(/^\(\?s\)/, '');
  if (UNSUPPORTED_SYNTAX.test(source)) return undefined;
  const tokens = source.match(TOKEN) ?? [];
  const runs = [''];
  let depth = 0;
  for (const [index, token] of tokens.entries()) {
    if (token === '|' && depth === 0) return undefined;
    if ((token === '^' && index === 0) || (token === '$' && index === tokens.length - 1)) continue;
    if (token === '(') depth++;
    const literal =
      depth === 0 && !QUANTIFIER.test(tokens[index + 1] ?? '') ? getTokenLiteral(token) : undefined;
    if (token === ')') depth--;
    if (literal === undefined) runs.push('');
    else runs[runs.length - 1] += literal;
  }
  return runs;
}

function getTokenLiteral(token: string): string | undefined {
  if (/^\\[\W_]$/u.test(token)) return token.slice(1);
  return /^[^\\.^$*+?()[\]{}|]$/u.test(token) ? token : undefined;
}
