/** Returns `mediaType` in lower case, without its parameters. */
export function getMediaTypeEssence(mediaType: string): string {
  return (mediaType.split(';')[0] ?? '').trim().toLowerCase();
}

export function isJsonMediaType(mediaType: string): boolean {
  return /[/+]json$/.test(getMediaTypeEssence(mediaType));
}
