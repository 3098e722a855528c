import { iterateMatches } from './iterate-matches.js';
import { isGeneratedValue, isSecretValue, mayContainSecret, parseField } from './secret-fields.js';
import type { Field, SecretOverrides } from './secret-fields.js';
import type { ReportSpan } from './secret-span.js';

/** `name` captures a field name, and ends where `value` starts. */
interface FieldSyntax {
  /** A substring that every match contains, so that most texts skip most patterns. */
  marker: string;
  name: RegExp;
  value: RegExp;
  kind?: Field['kind'];
  /** A further condition on the value, for a syntax that also occurs in prose. */
  accepts?: (value: string) => boolean;
}

const ELEMENT_TEXT = /\s*[^<\s][^<]*?(?=\]\]>|<|$)/y;
const ATTRIBUTE_TEXT = /[^"']+/y;

const FIELD_SYNTAXES: readonly FieldSyntax[] = [
  // A query, a form or a connection string. Clients leave `;` and `'` unescaped inside a value.
  {
    marker: '=',
    name: /(?<![\w.%[\]-])([\w.%[\]-]{1,100})=/g,
    value: /[^&;\s"'<>\\]+(?:(?:;(?![\w ]{0,40}=)|')(?=[\w%!*(~-])[^&;\s"'<>\\]+){0,20}/y,
    kind: 'parameter',
  },
  // A fragment of JSON, a GraphQL argument, source code or an XML attribute.
  {
    marker: '"',
    name: /(?<![\w.-])([\w.-]{1,64})"?(?:: ?String!?)?\s{0,20}(?::|=>?)\s{0,20}(?:\[\s{0,40})?"(?:"")?/g,
    value: /(?:[^"\\\n]|\\.){1,4096}/y,
  },
  { marker: '"', name: /"([\w.-]{1,64})"\s{0,20}:\s{0,20}/g, value: /-?\d[\d.]*/y },
  {
    marker: "'",
    name: /(?<![\w.-])([\w.-]{1,64})["']? {0,20}(?::|=>?) {0,20}'/g,
    value: /(?:[^'\\\n]|\\.){1,4096}(?=')/y,
  },
  // YAML, INI and header lines. Requiring a digit excludes messages such as "password: required".
  {
    marker: ' ',
    name: /^[ \t-]{0,40}(\w[\w.-]{0,63})(?::| =) /gm,
    value: /(?=\S*\d)[^\s"']+$/my,
  },
  // A name and an unquoted value in a log line or a command.
  {
    marker: ': ',
    name: /(?<![\w.-])([\w.-]{2,64}): (?:(?:Bearer|Basic|Token) )?/g,
    value: /[\w+/=~!@#$%^*-]+(?:\.[\w+/=~-]+){0,10}/y,
    accepts: isGeneratedValue,
  },
  // A pair as Node.js inspects it, such as `[ 'password', 'hunter2' ]`.
  {
    marker: "',",
    name: /\[\s{0,40}'([\w.-]{1,64})',\s{0,40}'/g,
    value: /[^'\n]{1,4096}(?='\s{0,40}\])/y,
    accepts: isGeneratedValue,
  },
  // An element, and a name and its value as sibling elements in either order, as in XML-RPC.
  {
    marker: '<',
    name: /<([\w:.-]{1,64})(?:\s[^<>]{0,300})?(?<!\/)>(?:<!\[CDATA\[)?/g,
    value: ELEMENT_TEXT,
  },
  {
    marker: '</',
    name: /<(?:\w{1,20}:)?(?:name|key)>\s{0,40}([\w.-]{1,64})\s{0,40}<\/[\w:]{1,30}>\s{0,200}<(?:\w{1,20}:)?(?:value|string)\b[^<>/]{0,200}>(?:\s{0,200}<[\w:.]{1,30}>)?(?:<!\[CDATA\[)?/gi,
    value: ELEMENT_TEXT,
  },
  {
    marker: '<member>',
    name: /<member>\s{0,200}<value>(?:\s{0,200}<\w{1,30}>)?(?=[^<]{1,4096}(?:<\/\w{1,30}>\s{0,200}){1,2}<name>([\w.-]{1,64})<)/g,
    value: ELEMENT_TEXT,
  },
  // An `input`, `meta` or `add` element, with its attributes in either order.
  {
    marker: 'name=',
    name: /\s(?:value|content)=["'](?=[^"']{1,4096}["'][^<>]{0,200}?\sname=["']([^"']{1,64}))/g,
    value: ATTRIBUTE_TEXT,
  },
  {
    marker: '=',
    name: /\s(?:name|key)=["']([^"']{1,64})["'][^<>]{0,200}?\s(?:value|content)=["']/g,
    value: ATTRIBUTE_TEXT,
  },
  // A part of a multipart body.
  {
    marker: '; name="',
    name: /; name="([^"]{1,64})"[^\n]{0,200}\n(?:[^\r\n]{1,200}\r?\n){0,5}\r?\n/g,
    value: /.*?(?=\r?\n--|$)/sy,
    kind: 'parameter',
  },
];

const OAUTH_PARAMETER =
  /(?:^|[?&#])(?:(?:grant_type|client_id|redirect_uri)=|state=(?![A-Z]{2}(?:&|$)))/;
/** Names inside a longer value that is not secret are skipped, unless the name alone decides. */
const MAX_RESCANNED_CHARACTERS = 200;

/**
 * Reports the secret values of the named fields in `text`. The patterns apply to raw text, so that
 * truncated, malformed and embedded documents are covered too.
 */
export function findFieldSecrets(
  text: string,
  overrides: SecretOverrides | undefined,
  isExcluded: (offset: number) => boolean,
  report: ReportSpan,
): void {
  const schema = OAUTH_PARAMETER.test(text) ? 'oauth' : undefined;
  for (const syntax of FIELD_SYNTAXES) {
    if (!text.includes(syntax.marker)) continue;
    let secretEnd = 0;
    let rejectedEnd = 0;
    for (const match of iterateMatches(text, syntax.name)) {
      const start = match.index + match[0].length;
      if (match.index < secretEnd || isExcluded(start)) continue;
      const field = parseField(match[1] ?? '', syntax.kind ?? 'property');
      field.schema = schema;
      if (!mayContainSecret(field, overrides)) continue;
      const isSecret = (value: string): boolean =>
        isSecretValue(field, value, overrides) && (syntax.accepts?.(value) ?? true);
      // Reading the rest of one long value for each name in it would take quadratic time.
      const isInsideRejectedValue = rejectedEnd - start > MAX_RESCANNED_CHARACTERS;
      if (isInsideRejectedValue && !isSecret(text.slice(start, start + 64))) continue;
      syntax.value.lastIndex = start;
      const [value = ''] = syntax.value.exec(text) ?? [];
      const end = start + value.length;
      if (isInsideRejectedValue || isSecret(value)) {
        report({ start, end, value, name: field.name });
        secretEnd = end;
      } else rejectedEnd = Math.max(rejectedEnd, end);
    }
  }
}
