/**
 * As `text.matchAll(pattern)`, without the copy of `pattern`, which costs more than matching a short
 * text. `pattern` must be global, and must not match an empty string.
 */
export function* iterateMatches(text: string, pattern: RegExp): Generator<RegExpExecArray> {
  for (let offset = 0; ;) {
    // The consumer may use `pattern` on another text between two matches.
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    if (!match) return;
    offset = pattern.lastIndex;
    yield match;
  }
}
