import { isEscapeFree } from './echo-finder.js';
import type { Echo, EchoLocation } from './echo-finder.js';
import { toHelperArgument } from './request-values.js';
import type { RequestValue } from './request-values.js';

/** Literal text, or a Handlebars expression. */
type TemplateChunk = string | { expression: string };

const PARSE_FORM_CHUNK: TemplateChunk = {
  expression: "formData request.body 'form' urlDecode=true",
};

/** Returns a template for `text` in which each echo in `locations` is read from the request. */
export function toTemplate(text: string, locations: readonly EchoLocation[]): string {
  const chunks: TemplateChunk[] = [];
  let copiedLength = 0;
  for (const location of locations) {
    chunks.push(text.slice(copiedLength, location.offset));
    for (const chunk of createLocationChunks(location)) chunks.push(chunk);
    copiedLength = location.offset + location.length;
  }
  chunks.push(text.slice(copiedLength));
  const readsForm = locations.some(({ echoes }) =>
    echoes.some(({ requestValue }) => requestValue.requestPart === 'form'),
  );
  return serializeChunks(readsForm ? [PARSE_FORM_CHUNK, ...chunks] : chunks);
}

function splitAtEchoes(value: string, echoes: readonly Echo[]): (string | RequestValue)[] {
  let copiedLength = 0;
  const parts = echoes.flatMap(({ offset, requestValue }) => {
    const precedingText = value.slice(copiedLength, offset);
    copiedLength = offset + requestValue.text.length;
    return [precedingText, requestValue];
  });
  return [...parts, value.slice(copiedLength)].filter((part) => part !== '');
}

function createLocationChunks({ type, value, echoes }: EchoLocation): TemplateChunk[] {
  const parts = splitAtEchoes(value, echoes);
  if (type !== 'string') return parts;
  if (echoes.every(({ requestValue }) => isEscapeFree(requestValue))) {
    return [
      '"',
      ...parts.map((part) => (typeof part === 'string' ? JSON.stringify(part).slice(1, -1) : part)),
      '"',
    ];
  }
  const [firstArgument, ...otherArguments] = parts.map((part) =>
    typeof part === 'string' ? `'${part}'` : toHelperArgument(part),
  );
  return [
    {
      expression:
        otherArguments.length === 0
          ? `toJson ${firstArgument}`
          : `toJson (arrayJoin '' ${firstArgument} ${otherArguments.join(' ')})`,
    },
  ];
}

function serializeChunks(chunks: readonly TemplateChunk[]): string {
  let result = '';
  let text = '';
  for (const chunk of chunks) {
    if (typeof chunk === 'string') text += chunk;
    else
      [result, text] = [
        `${result}${escapeText(text, result !== '', true)}{{${chunk.expression}}}`,
        '',
      ];
  }
  return result + escapeText(text, result !== '', false);
}

/**
 * Outputs the braces and backslashes that Handlebars would parse as syntax through a helper. The
 * `\{{` escape and whitespace control are not used, because they behave differently in WireMock.
 */
function escapeText(text: string, followsExpression: boolean, precedesExpression: boolean): string {
  return text.replace(/[\\{}]+/g, (characters, offset: number) => {
    const adjoinsPreviousTag = followsExpression && offset === 0 && characters.startsWith('}');
    const adjoinsNextTag =
      precedesExpression && offset + characters.length === text.length && !characters.endsWith('}');
    if (!characters.includes('{{') && !adjoinsPreviousTag && !adjoinsNextTag) return characters;
    return characters.includes('\\')
      ? `{{base64 '${Buffer.from(characters).toString('base64')}' decode=true}}`
      : `{{val '${characters}'}}`;
  });
}
