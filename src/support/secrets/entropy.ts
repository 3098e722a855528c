const MIN_TOKEN_CHARACTERS = 16;
const MIN_RANDOM_CHARACTERS = 10;
const MIN_BITS_PER_CHARACTER = 2.5;
/** Only this prefix of a value is measured. */
const MAX_MEASURED_CHARACTERS = 256;

/** A word or a camel-case phrase with an optional number, or a number as short as a date. */
const READABLE_SEGMENT =
  /^(?:(?:[A-Z]?[a-z]{1,15}(?:[A-Z][a-z]{2,15}){0,8}|[A-Z]{1,15})\d{0,4}|\d{1,8})$/;

/** Counts the letters and digits of `value` that are not part of a word or a short number. */
export function countRandomCharacters(value: string): number {
  return value
    .slice(0, MAX_MEASURED_CHARACTERS)
    .split(/[^A-Za-z\d]+/)
    .reduce((count, segment) => count + (READABLE_SEGMENT.test(segment) ? 0 : segment.length), 0);
}

/** Returns the Shannon entropy of `text`, in bits per character. */
function computeEntropy(text: string): number {
  const counts = new Map<string, number>();
  for (const character of text) counts.set(character, (counts.get(character) ?? 0) + 1);
  let entropy = 0;
  for (const count of counts.values())
    entropy -= (count / text.length) * Math.log2(count / text.length);
  return entropy;
}

/** Whether `value` could be a generated token: 16 or more characters, including a digit. */
export function isOpaqueToken(value: string): boolean {
  return (
    (value.length >= MIN_TOKEN_CHARACTERS && !/[^\w.~%+=-]/.test(value) && /\d/.test(value)) ||
    isHighEntropy(value)
  );
}

/** Whether `value` is a long random string, as opposed to a phrase, a URL or a file path. */
export function isHighEntropy(value: string): boolean {
  if (value.length < MIN_TOKEN_CHARACTERS) return false;
  const prefix = value.slice(0, MAX_MEASURED_CHARACTERS).trimEnd();
  if (/[\s"<>{}]|:\/\/|\.[a-z][a-z\d]{1,3}$|^\d{4}-\d\d-\d\d/.test(prefix)) return false;
  // Base64 has both cases, and a path such as `users/5f3a…` usually has one.
  if (prefix.includes('/') && !/[A-Z]/.test(prefix)) return false;
  return (
    countRandomCharacters(prefix) >= Math.max(MIN_RANDOM_CHARACTERS, prefix.length / 3) &&
    computeEntropy(prefix) >= MIN_BITS_PER_CHARACTER
  );
}
