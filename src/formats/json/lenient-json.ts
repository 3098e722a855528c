const STRING_OR_COMMENT =
  /"[^"\\]*(?:\\.[^"\\]*)*"?|'([^'\\]*(?:\\.[^'\\]*)*)('?)|\/\/[^\r\n]*|\/\*.*?(?:\*\/|$)/gs;

const QUOTE_REPLACEMENTS: Record<string, string> = { '"': '\\"', "\\'": "'" };

function toDoubleQuoted(content: string, isClosed: boolean): string {
  return `"${content.replace(/\\.|"/gs, (part) => QUOTE_REPLACEMENTS[part] ?? part)}${isClosed ? '"' : ''}`;
}

const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/gs;

/** Returns `text` up to the bracket that closes its first bracket. WireMock ignores the rest. */
export function extractFirstJsonValue(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACKET)) {
    if (token === '{' || token === '[') depth++;
    else if ((token === '}' || token === ']') && --depth === 0) return text.slice(0, index + 1);
  }
  return text;
}

/**
 * Converts single quotes to double quotes; WireMock accepts both, and comments. With `comments` set
 * to `keep`, line numbers are preserved.
 */
export function toStandardJson(text: string, comments: 'keep' | 'drop'): string {
  return text.replace(STRING_OR_COMMENT, (token, content?: string, closingQuote?: string) => {
    if (content !== undefined) return toDoubleQuoted(content, closingQuote === "'");
    if (token.startsWith('/')) return comments === 'drop' ? ' ' : token;
    return token.includes("\\'")
      ? token.replace(/\\./gs, (part) => QUOTE_REPLACEMENTS[part] ?? part)
      : token;
  });
}

/**
 * Converts single quotes to double quotes and preserves the offset of every token. Quotes and
 * backslashes inside an affected string may become `_`.
 */
export function toSameLengthJson(text: string): string {
  if (!text.includes("'")) return text;
  return text.replace(STRING_OR_COMMENT, (token) =>
    token.startsWith("'")
      ? `"${token.slice(1, -1).replace(/["\\]/g, '_')}"`
      : token.replace(/\\./gs, (part) => (part === "\\'" ? '__' : part)),
  );
}
