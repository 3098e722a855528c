/** A block string, a string, or a run of white space, commas and comments. */
const STRING_OR_IGNORED = /"""[^]*?(?:(?<!\\)"""|$)|"(?:\\.|[^"\\\r\n])*"?|(?:[\s,]|#.*)+/g;

/** Removes the characters that GraphQL ignores, so that two layouts of a document are equal. */
export function normalizeGraphqlDocument(document: string): string {
  return document
    .replace(STRING_OR_IGNORED, (token, index: number) => {
      // The indentation of a block string follows that of the document.
      if (token.startsWith('"')) return token.replace(/\r?\n[ \t]*/g, '\n');
      const separatesValues =
        /[\w"]/.test(document[index - 1] ?? '') &&
        /[\w"-]/.test(document[index + token.length] ?? '');
      return separatesValues ? ' ' : '';
    })
    .replace(/^query\{/, '{');
}
