import { MultiValue } from '../../../../formats/handlebars/values.js';
import type { TemplateValue } from '../../../../formats/handlebars/values.js';
import { LazyParsedValue } from '../../../../formats/lazy-parsed-value.js';
import { formatRequiredArgument, throwHelperError, throwInvalidValue } from '../helper-call.js';
import type { HelperCall, TemplateHelpers } from '../helper-call.js';
import { trimLikeJava } from './blocks.js';

function getEncodingOption(call: HelperCall): string {
  return call.getStringOption('encoding') ?? 'utf-8';
}

function toBytes(text: string, charset: string): Buffer {
  if (/^utf-?8$/i.test(charset)) return Buffer.from(text);
  if (/^(iso-?8859-1|latin1)$/i.test(charset)) {
    return Buffer.from(text.replace(/[\u{100}-\u{10ffff}]/gu, '?'), 'latin1');
  }
  return throwInvalidValue('encoding', 'UTF-8 or ISO-8859-1', charset);
}

function encodeFormValue(text: string, charset: string): string {
  return text
    .replace(/[^\w.* -]+/g, (match) =>
      toBytes(match, charset).toString('hex').toUpperCase().replace(/../g, '%$&'),
    )
    .replaceAll(' ', '+');
}

function decodeFormValue(text: string, charset: string): string {
  if (/%(?![\da-f]{2})/i.test(text))
    throwHelperError('the string contains a % that is not followed by two hexadecimal digits.');
  return text
    .replaceAll('+', ' ')
    .replace(
      /(?:%[\da-f]{2})+/gi,
      (match) => new LazyParsedValue(Buffer.from(match.replaceAll('%', ''), 'hex'), charset).text,
    );
}

function convertBase64(subject: TemplateValue, call: HelperCall): string {
  const text = call.renderBlockOrSubject(subject);
  if (call.options['decode'] === true) {
    if (!/^[A-Za-z\d+/]*={0,2}$/.test(text)) throwInvalidValue('the argument', 'Base64', text);
    return Buffer.from(text, 'base64').toString();
  }
  const encoded = Buffer.from(text).toString('base64');
  return (call.options['padding'] ?? true) === true ? encoded : encoded.replaceAll('=', '');
}

/** As in WireMock, field names are not decoded, and a field without a value is omitted. */
function parseFormData(subject: TemplateValue, call: HelperCall): TemplateValue {
  const fields = new Map<string, MultiValue>();
  for (const pair of formatRequiredArgument(subject).split('&')) {
    const [name = '', rawValue] = pair.split('=');
    if (!rawValue) continue;
    const value = trimLikeJava(rawValue);
    const values = fields.get(name) ?? new MultiValue();
    values.push(
      call.options['urlDecode'] === true ? decodeFormValue(value, getEncodingOption(call)) : value,
    );
    fields.set(name, values);
  }
  return call.restParams.length > 0
    ? call.scope.renderState.assignVariable(call.getStringParam(0), fields)
    : fields;
}

export const ENCODING_HELPERS: TemplateHelpers = {
  base64: convertBase64,
  formData: parseFormData,
  urlEncode: (subject, call) =>
    (call.options['decode'] === true ? decodeFormValue : encodeFormValue)(
      formatRequiredArgument(subject),
      getEncodingOption(call),
    ),
};
