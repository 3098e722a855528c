/**
 * Samples for the string formats that openapi-sampler does not know: those of the OpenAPI format
 * registry, and the spellings that are common in public documents. A pattern applies to the format
 * in lower case, without punctuation.
 */
const FORMAT_SAMPLES: [pattern: RegExp, sample: string][] = [
  [/^(big)?decimal(128)?$|^(double|float(32|64)?|number|numeric|money|amount)$/, '1.5'],
  [/^(u?int(eger)?(8|16|32|64)?|bigint|long|doubleint|integerpositive|seconds)$/, '1'],
  [/^(unixtime(stamp)?|epoch)$/, '1566656122'],
  [/^bool(ean)?$/, 'true'],
  [/^datetimelocal$/, '2019-08-24T14:15:22'],
  [/^timelocal$/, '14:15:22'],
  [/rfc(1123|2822|7231)$|^httpdate$/, 'Sat, 24 Aug 2019 14:15:22 GMT'],
  [/datetime$|^(timestamp|rfc3339|iso8601)$/, '2019-08-24T14:15:22Z'],
  [/^googleduration$/, '3s'],
  [/^duration$/, 'P3D'],
  [/^(url|link)$/, 'http://example.com'],
  [/^(guid|uuid4)$/, '497f6eca-6276-4993-bfeb-53cbbbba6f08'],
  [/^base64(url)?$/, 'c3RyaW5n'],
  [/^ip(address)?$/, '192.168.0.1'],
  [/^(ipv4)?cidr$/, '192.168.0.0/24'],
  [/^domain$/, 'example.com'],
  [/^(phone(number)?|e164)$/, '+15555550100'],
  [/^currency(code)?$|^iso4217$/, 'USD'],
  [/^(iso)?country(code)?$/, 'US'],
  [/^(mediarange|mediatype|mimetype)$/, 'text/plain'],
  [/^httpmethod$/, 'GET'],
  [/^json$/, '{}'],
  [/^char$/, 'a'],
];

export function findFormatSample(format: string): string | undefined {
  const key = format.toLowerCase().replace(/[^a-z\d]/g, '');
  return key === '' ? undefined : FORMAT_SAMPLES.find(([pattern]) => pattern.test(key))?.[1];
}
