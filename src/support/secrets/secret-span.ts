/** The range of a secret in a text. If the secret is encoded, the range covers its encoded form. */
export interface SecretSpan {
  start: number;
  end: number;
  /** The secret, decoded. */
  value: string;
  /** The field that contains the secret, or `undefined` if it was recognized by its format. */
  name?: string | undefined;
  /** Set for a JSON number. A `nested` one is inside an encoded layer, such as a JSON string. */
  jsonNumber?: 'top-level' | 'nested' | undefined;
}

export type ReportSpan = (span: SecretSpan) => void;

/** Returns `spans` in text order, with overlapping ones merged into the first and longest. */
export function mergeSpans(spans: SecretSpan[]): SecretSpan[] {
  const merged: SecretSpan[] = [];
  for (const span of spans.sort(
    (left, right) => left.start - right.start || right.end - left.end,
  )) {
    const previous = merged.at(-1);
    if (previous && span.start < previous.end) previous.end = Math.max(previous.end, span.end);
    else if (span.end > span.start) merged.push(span);
  }
  return merged;
}

/** `spans` must be in text order, and must not overlap. */
export function replaceSpans(
  text: string,
  spans: readonly SecretSpan[],
  getReplacement: (span: SecretSpan) => string,
): string {
  let result = '';
  let copiedLength = 0;
  for (const span of spans) {
    result += text.slice(copiedLength, span.start) + getReplacement(span);
    copiedLength = span.end;
  }
  return result + text.slice(copiedLength);
}

/** Returns the index of the last item of the ascending `offsets` that is at most `offset`, or -1. */
export function findFloorIndex(offsets: readonly number[], offset: number): number {
  let low = 0;
  let high = offsets.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((offsets[middle] as number) <= offset) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
