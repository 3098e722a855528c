import type { SchemaHost } from './schema-state.js';
import { getSchema } from './schema-state.js';
import type { GrpcMethod } from './schema.js';

export interface ApiDocument {
  root: Record<string, unknown>;
  path: string;
  label: string;
}

/**
 * Describes each schema file that has services as an OpenAPI document, so that coverage counts its
 * methods as operations. They declare no responses, since the schema itself validates messages.
 */
export function listApiDocuments(host: SchemaHost): ApiDocument[] {
  const methodsByFile = Map.groupBy(getSchema(host).methods.values(), ({ file }) => file);
  return [...methodsByFile].map(([{ path, label }, methods]) => ({
    path,
    label,
    root: {
      openapi: '3.1.0',
      info: { title: [...new Set(methods.map(({ serviceName }) => serviceName))].join(', ') },
      paths: Object.fromEntries(methods.map((method) => [method.path, toPathItem(method)])),
    },
  }));
}

function toPathItem({ serviceName, isDeprecated }: GrpcMethod): object {
  const requestBody = { content: { '*/*': {} } };
  return { post: { tags: [serviceName], deprecated: isDeprecated, requestBody } };
}
