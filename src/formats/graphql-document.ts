/**
 * A comment, a block string, a string, a name or a bracket. An unterminated string ends with its
 * line or with the text, so that a malformed document is as fast to scan as a valid one.
 */
const TOKEN = /#.*|"""[^]*?(?:(?<!\\)"""|$)|".*?(?:(?<!\\)(?:\\\\)*"|(?=[\r\n])|$)|@?\w+|[{}()]/g;
/** Distinguishes `{ user }` from the JSON that a search API accepts as its `query`. */
const FIRST_FIELD = /[\s,]*[A-Za-z_.#]/y;
const OPERATION_TYPES = new Set(['query', 'mutation', 'subscription']);

/**
 * Returns the names of the operations in `document`, with `undefined` for an anonymous one. It
 * parses only the top level, so it needs no schema and accepts any dialect in a selection set.
 */
export function listOperationNames(document: string): (string | undefined)[] {
  const names: (string | undefined)[] = [];
  let definitionTokens: string[] = [];
  let depth = 0;
  for (const { 0: token, index } of document.matchAll(TOKEN)) {
    if (token === '{' && depth === 0) {
      const [type = 'query', name] = definitionTokens;
      FIRST_FIELD.lastIndex = index + 1;
      if (OPERATION_TYPES.has(type) && FIRST_FIELD.test(document))
        names.push(name?.startsWith('@') ? undefined : name);
      definitionTokens = [];
    }
    if (token === '{' || token === '(') depth++;
    else if (token === '}' || token === ')') depth--;
    else if (depth === 0 && !/^[#"]/.test(token)) definitionTokens.push(token);
  }
  return names;
}
