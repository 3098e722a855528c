import { rewriteValues } from '../../../core/mapping/rewrite-values.js';
import type { StubMapping } from '../../../formats/wiremock/types.js';
import { LIMITS } from '../../../support/limits.js';
import { MASK, maskValue } from '../../../support/mask.js';
import { truncate } from '../../../support/text.js';
import type { SecretMasker } from '../secret-masker.js';

/**
 * Returns the credentials in the request pattern and response of `mapping`. They may differ from
 * those in the journal.
 */
export function findMappingSecrets(mapping: StubMapping): string[] {
  const secrets: string[] = [];
  rewriteValues(omitLargeParts(mapping), (value, isSecret) => {
    if (isSecret) secrets.push(String(value));
    return value;
  });
  return secrets;
}

export function maskMapping(mapping: StubMapping, secrets: SecretMasker): StubMapping {
  return rewriteValues(omitLargeParts(mapping), (value, isSecret) => {
    if (isSecret) return maskValue(String(value));
    return typeof value === 'string' ? secrets.mask(value) : value;
  }) as StubMapping;
}

/** Replaces each binary or oversized part entirely, because truncating it could split a secret. */
function omitLargeParts({ request, response, ...rest }: StubMapping): StubMapping {
  const getJsonLength = (part: unknown): number => JSON.stringify(part).length;
  const createTruncationMarker = (part: unknown): string => truncate(JSON.stringify(part), 0);
  const canSaveResponse = getJsonLength(response) <= LIMITS.savedBodyBytes && !response.base64Body;
  const bodyPatterns = request.bodyPatterns?.map((pattern) =>
    getJsonLength(pattern) <= LIMITS.savedBodyBytes && !pattern.binaryEqualTo
      ? pattern
      : { equalTo: MASK },
  );
  return {
    ...rest,
    request: { ...request, bodyPatterns },
    response: canSaveResponse
      ? response
      : { status: response.status, body: createTruncationMarker(response) },
  };
}
