import type { SchemaDraft } from '@cfworker/json-schema';
import { isRecord } from '../../../support/objects.js';

/** The rules that a `schemaVersion` or a `$schema` selects. */
export interface SchemaDialect {
  /** The substring that identifies the dialect in a `$schema` URI. */
  uriSubstring: string;
  /** The draft that the validator applies to the output of `normalizeSchema`. */
  draft: Exclude<SchemaDraft, '4'>;
  /** Whether the schema uses `id`, and a boolean `exclusiveMinimum` and `exclusiveMaximum`. */
  usesDraft4Syntax?: boolean;
}

/** By `schemaVersion`. Draft 7 is a superset of draft 6, which the validator does not implement. */
const DIALECTS: Record<string, SchemaDialect> = {
  V4: { uriSubstring: 'draft-04', draft: '7', usesDraft4Syntax: true },
  V6: { uriSubstring: 'draft-06', draft: '7' },
  V7: { uriSubstring: 'draft-07', draft: '7' },
  V201909: { uriSubstring: '2019-09', draft: '2019-09' },
  V202012: { uriSubstring: '2020-12', draft: '2020-12' },
};

/** A recognized `$schema` at the root of `schema` overrides `schemaVersion`. */
export function selectDialect(schema: unknown, schemaVersion: string): SchemaDialect {
  const uri = isRecord(schema) ? schema['$schema'] : undefined;
  const declaredDialect = Object.values(DIALECTS).find(
    ({ uriSubstring }) => typeof uri === 'string' && uri.includes(uriSubstring),
  );
  return declaredDialect ?? (DIALECTS[schemaVersion] as SchemaDialect);
}
