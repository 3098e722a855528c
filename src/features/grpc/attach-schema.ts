import type { FeatureHost } from '../../control/feature-host.js';
import { withSourceLocation } from '../../core/mapping/mapping-source.js';
import { findCallHandler } from './find-call-handler.js';
import { resolveQuery } from './resolve-query.js';
import { getSchema } from './schema-state.js';
import { validateMapping } from './validate-mapping.js';

/** Serves the methods in `<root>/grpc`, and validates every mapping and query against them. */
export function attachSchema(host: FeatureHost): void {
  const schema = getSchema(host);
  for (const scenario of host.scenarios.listLoaded()) {
    for (const { mapping, source } of scenario.listLoadedStubs())
      withSourceLocation(source, () => validateMapping(schema, mapping));
  }
  host.stubs.compiler.schema = {
    validateMapping: (mapping) => validateMapping(getSchema(host), mapping),
    resolveQuery: (query) => resolveQuery(getSchema(host), query),
  };
  host.setProtocolAdapter({ findHandler: (request) => findCallHandler(host, request) });
}
