import { hasHeader, toHeaderPairs } from '../../support/headers.js';
import { isTruncated, MASK } from '../../support/mask.js';
import type { MaskedExchange } from '../authoring/masked-exchange.js';
import type { Snippet } from './types.js';

/** curl sets these itself. `Accept-Encoding` would make it print compressed bytes. */
const TRANSPORT_HEADER =
  /^(connection|keep-alive|content-length|transfer-encoding|expect|te|upgrade|http2-settings|accept-encoding|:.*)$/i;
/** Captures the name of the field before a mask, as in `"password":"` or `X-Key: Bearer `. */
const FIELD_NAME_BEFORE_MASK = /([\w-]{1,40})["\\]*[:=]\s*["\\]*(?:[A-Za-z]+ )?$/;
const BODY_FILE_NAME = 'request-body.bin';

/**
 * Returns a bash or zsh command that sends the masked `request` to `baseUrl`. Each masked value
 * becomes a required shell variable, so that the command neither contains a secret nor sends a mask.
 */
export function formatCurlCommand(request: MaskedExchange['request'], baseUrl: string): Snippet {
  const { method, url, headers, body, base64Body } = request;
  const variableNames: string[] = [];
  const formatArgument = (text: string): string => quoteWithVariables(text, variableNames);
  const needsBodyFile = base64Body !== undefined || isTruncated(body);
  const hasBody = needsBodyFile || body !== undefined;
  const lines = [
    [
      'curl',
      ...(method === 'HEAD' ? ['--head'] : []),
      ...(method === 'HEAD' || method === (hasBody ? 'POST' : 'GET')
        ? []
        : ['-X', formatArgument(method)]),
      ...(/[[\]{}]/.test(url.replaceAll(MASK, '')) ? ['--globoff'] : []),
      ...(/\/\.\.?(\/|\?|$)/.test(url) ? ['--path-as-is'] : []),
      // Without the slash, a target such as `*` would become a part of the authority.
      formatArgument(baseUrl + url.replace(/^\/?/, '/')),
    ].join(' '),
    ...toHeaderPairs(headers)
      .filter(([name]) => !TRANSPORT_HEADER.test(name))
      .filter(([name, value]) => !/^host$/i.test(name) || value !== new URL(baseUrl).host)
      .map(([name, value]) => `-H ${formatArgument(value ? `${name}: ${value}` : `${name};`)}`),
    ...(hasBody && !hasHeader(headers, 'content-type') ? ["-H 'Content-Type:'"] : []),
    ...(needsBodyFile ? [`--data-binary @${BODY_FILE_NAME}`] : []),
    ...(body === undefined || needsBodyFile ? [] : [`--data-raw ${formatArgument(body)}`]),
  ];
  const warnings = [
    variableNames.length > 0 && `Secrets are masked. Set ${variableNames.join(', ')} in the shell.`,
    needsBodyFile && `The body is binary or too large to copy. Save it as ${BODY_FILE_NAME}.`,
  ];
  return { text: lines.join(' \\\n  '), warnings: warnings.filter((text) => text !== false) };
}

/** Appends the name of each new variable to `variableNames`. */
function quoteWithVariables(text: string, variableNames: string[]): string {
  return text
    .split(MASK)
    .map((part, index, parts) => {
      if (index === parts.length - 1) return quoteForShell(part);
      const fieldName = FIELD_NAME_BEFORE_MASK.exec(part.slice(-100))?.[1] ?? 'value';
      // The prefix keeps a request from naming a variable that the shell already has.
      const baseName = `MASKED_${fieldName.toUpperCase().replaceAll('-', '_')}`;
      let name = baseName;
      for (let suffix = 2; variableNames.includes(name); suffix++) name = `${baseName}_${suffix}`;
      variableNames.push(name);
      return `${quoteForShell(part)}"\${${name}:?}"`;
    })
    .join('');
}

/** Control characters are escaped, because a terminal would interpret them in a paste. */
function quoteForShell(text: string): string {
  if (/^[A-Z]*$/.test(text)) return text;
  const escapeBytes = (characters: string): string =>
    `'$'${Buffer.from(characters).toString('hex').replace(/../g, '\\x$&')}''`;
  return `'${text.replaceAll("'", "'\\''").replace(/[^\P{Cc}\n]+/gu, escapeBytes)}'`;
}
