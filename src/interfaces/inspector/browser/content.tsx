import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type {
  FieldDifference,
  FormattedBody,
  FormattedText,
  NameValuePair,
} from '../../../features/inspection/types.js';
import { formatBytes, LIMITS } from '../../../support/limits.js';

/** Captures a key with its colon, a string, a number or a keyword. */
const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*":?|-?\d[\d.eE+-]*|true|false|null)/;
/** Each token is an element, so a longer text is displayed without colors. */
const MAX_HIGHLIGHTED_CHARACTERS = 30_000;

function getTokenClass(token: string): string {
  if (token.endsWith(':')) return 'json-key';
  return token.startsWith('"') ? 'json-string' : 'json-literal';
}

export function CodeBlock({ format, text }: FormattedText): VNode {
  const content = useMemo(
    () =>
      format === 'json' && text.length <= MAX_HIGHLIGHTED_CHARACTERS
        ? text
            .split(JSON_TOKEN)
            .map((part, index) =>
              index % 2 === 0 ? part : <span class={getTokenClass(part)}>{part}</span>,
            )
        : text,
    [format, text],
  );
  return <pre>{content}</pre>;
}

export function FieldList({ fields }: { fields: readonly NameValuePair[] }): VNode {
  return (
    <dl>
      {fields.map(([name, value]) => (
        <>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </>
      ))}
    </dl>
  );
}

export function BodyView({ body }: { body: FormattedBody }): VNode {
  const size = formatBytes(body.byteCount);
  if (body.format === 'binary') return <p class="muted">Binary data, {size}.</p>;
  return (
    <>
      {body.format === 'form' ? (
        <FieldList fields={body.fields} />
      ) : body.format === 'events' ? (
        <ol class="events" aria-label="Stream events">
          {body.events.map(({ name, id, data }, index) => (
            <li>
              <p class="muted">
                #{index + 1} <strong>{name}</strong> {id !== undefined && `id ${id}`}
              </p>
              <CodeBlock {...data} />
            </li>
          ))}
        </ol>
      ) : (
        <CodeBlock format={body.format} text={body.text} />
      )}
      {body.isTruncated && (
        <p class="muted">
          The first {formatBytes(LIMITS.savedBodyBytes)} of {size}.
        </p>
      )}
    </>
  );
}

export function DifferenceTable(props: { differences: readonly FieldDifference[] }): VNode {
  return (
    <table class="differences">
      <thead>
        <tr>
          <th>Field</th>
          <th>Expected</th>
          <th>Received</th>
        </tr>
      </thead>
      <tbody>
        {props.differences.map(({ field, expected, received }) => (
          <tr>
            <th scope="row">{field}</th>
            <td class="success">{expected}</td>
            <td class="error">{received}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
