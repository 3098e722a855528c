import { distance } from 'fastest-levenshtein';

const MAX_COMPARED_CHARACTERS = 200;

/** Returns the normalized edit distance: 0 for equal strings, up to 1 for unrelated ones. */
export function computeDissimilarity(left: string, right: string): number {
  const leftPrefix = left.slice(0, MAX_COMPARED_CHARACTERS);
  const rightPrefix = right.slice(0, MAX_COMPARED_CHARACTERS);
  return distance(leftPrefix, rightPrefix) / Math.max(leftPrefix.length, rightPrefix.length, 1);
}

/** Returns ` Did you mean "x"?` for the candidate closest to `name`, or `''` if none is similar. */
export function suggestNearestName(name: string, candidates: Iterable<string>): string {
  let nearest: string | undefined;
  let minScore = 0.55;
  for (const candidate of candidates) {
    const score = computeDissimilarity(name.toLowerCase(), candidate.toLowerCase());
    if (score < minScore) [nearest, minScore] = [candidate, score];
  }
  if (nearest === undefined) return '';
  const differsOnlyInNormalization = nearest !== name && nearest.normalize() === name.normalize();
  return ` Did you mean "${nearest}"?${differsOnlyInNormalization ? ' It uses a different Unicode normalization form.' : ''}`;
}

export function formatQuotedList(names: Iterable<string>): string {
  return [...names].map((name) => `"${name}"`).join(', ') || 'none';
}

export function formatCount(count: number, noun: string, plural: string = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

export function truncate(text: string, maxLength: number): string {
  return text.length <= maxLength
    ? text
    : `${text.slice(0, maxLength)}… (${text.length} characters)`;
}

export function indent(text: string, spaces: number = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(spaces));
}

/** Prevents untrusted `text` from moving a terminal's cursor or changing its colors. */
export function escapeControlCharacters(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]/gu,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`,
  );
}

/**
 * For patterns that users read or that are saved in mappings. For an internal pattern, use
 * `RegExp.escape`, whose output is harder to read: it also escapes a leading letter and `-`.
 */
export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
