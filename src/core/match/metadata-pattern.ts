import { LazyParsedValue } from '../../formats/lazy-parsed-value.js';
import type { StubMapping, ValuePattern } from '../../formats/wiremock/types.js';
import { compileValuePattern } from './value-pattern.js';

/**
 * Returns a predicate that applies `pattern` to the `metadata` of a mapping. As in WireMock, the
 * metadata is matched as text in Jackson's pretty-printed format (`"key" : value`).
 */
export function compileMetadataPattern(
  pattern: ValuePattern,
): (mapping: Pick<StubMapping, 'metadata'> | undefined) => boolean {
  const matcher = compileValuePattern(pattern, []);
  return (mapping) => {
    const text = JSON.stringify(mapping?.metadata ?? null, undefined, 2);
    return matcher.test(new LazyParsedValue(text.replace(/^( *"(?:[^"\\]|\\.)*"):/gm, '$1 :')));
  };
}
