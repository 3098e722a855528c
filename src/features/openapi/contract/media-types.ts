import { MIMEType } from 'node:util';
import { getMediaTypeEssence, isJsonMediaType } from '../../../support/media-types.js';

/** These parameters describe the encoding of a body, and so never select its schema. */
const ENCODING_PARAMETER = /^(charset|boundary)$/;

/** Returns the parameters that can distinguish two documented types, such as `version`. */
export function getMediaTypeParameters(mediaType: string): Map<string, string> {
  const start = mediaType.indexOf(';');
  if (start < 0) return new Map();
  // `MIMEType` throws for a malformed essence, and skips a malformed parameter.
  const { params } = new MIMEType(`a/b${mediaType.slice(start)}`);
  return new Map(
    [...params]
      .filter(([name]) => !ENCODING_PARAMETER.test(name))
      .map(([name, value]) => [name, value.toLowerCase()]),
  );
}

export function isXmlMediaType(mediaType: string): boolean {
  return /[/+]xml$/.test(getMediaTypeEssence(mediaType));
}

/**
 * Returns the entries of `documentedTypes` that apply to `contentType`, the most specific essence
 * first. There are several if `contentType` lacks the parameter that distinguishes them.
 * `allowsAnyJson` is for a response, because `reply()` sends all JSON as `application/json`.
 */
export function selectMediaTypes(
  documentedTypes: readonly string[],
  contentType: string,
  allowsAnyJson: boolean,
): string[] {
  const essence = getMediaTypeEssence(contentType);
  for (const range of [essence, `${essence.split('/')[0]}/*`, '*/*']) {
    const candidates = documentedTypes.filter((type) => getMediaTypeEssence(type) === range);
    if (candidates.length > 0) return filterByParameters(candidates, contentType);
  }
  return allowsAnyJson && isJsonMediaType(essence)
    ? filterByParameters(documentedTypes.filter(isJsonMediaType), contentType)
    : [];
}

function filterByParameters(candidates: readonly string[], contentType: string): string[] {
  const sentParameters = getMediaTypeParameters(contentType);
  const compatible = candidates.flatMap((type) => {
    const parameters = [...getMediaTypeParameters(type)];
    const sharedParameters = parameters.filter(([name]) => sentParameters.has(name));
    if (sharedParameters.some(([name, value]) => sentParameters.get(name) !== value)) return [];
    const isComplete = sharedParameters.length === parameters.length;
    return { type, score: 2 * sharedParameters.length + Number(isComplete) };
  });
  const maxScore = Math.max(...compatible.map(({ score }) => score));
  return compatible.filter(({ score }) => score === maxScore).map(({ type }) => type);
}
