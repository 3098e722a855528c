import { createJsonContent } from './support.js';

/** Creates an operation that responds with `name`. */
function createNamedOperation(name: string, parameters: object[] = [], fields: object = {}) {
  return {
    operationId: name,
    parameters,
    responses: { 200: createJsonContent({}, { example: { name } }) },
    ...fields,
  };
}

function createParameter(name: string, location: string, schema: object = {}) {
  return { name, in: location, required: true, schema };
}

function createRpcOperation(name: string) {
  const requestBody = createJsonContent({
    required: ['method'],
    properties: { method: { enum: [name] } },
  });
  return { post: createNamedOperation(name, [], { requestBody }) };
}

export const DEEP_PATH = '/a'.repeat(16);
export const SHARED_ROUTES = {
  '/#X-Action=Read': {
    post: createNamedOperation('read', [createParameter('X-Action', 'header', { enum: ['Read'] })]),
  },
  '/#X-Action=Write': {
    post: createNamedOperation('write', [
      createParameter('X-Action', 'header', { enum: ['Write'] }),
    ]),
  },
  '/bucket': { get: createNamedOperation('list') },
  '/bucket#tags': { get: createNamedOperation('tags', [createParameter('tags', 'query')]) },
  '/bucket?view=size': { get: createNamedOperation('size') },
  '/files/{name}': { get: createNamedOperation('byName', [createParameter('name', 'path')]) },
  '/files/{id}': {
    get: createNamedOperation('byId', [createParameter('id', 'path', { format: 'uuid' })]),
  },
  '/files/{number}': {
    get: createNamedOperation('byNumber', [createParameter('number', 'path', { type: 'integer' })]),
  },
  '/files/{alias}': { get: createNamedOperation('byAlias', [createParameter('alias', 'path')]) },
  '/files/mine': { get: createNamedOperation('mine') },
  '/dumps/{id}.gz': { get: createNamedOperation('gzip') },
  '/dumps/{id}.tar.gz': { get: createNamedOperation('archive') },
  '/rpc#add': createRpcOperation('add'),
  '/rpc#remove': createRpcOperation('remove'),
  [`${DEEP_PATH}/last`]: { get: createNamedOperation('deepLiteral') },
  [`${DEEP_PATH}/{id}`]: { get: createNamedOperation('deepVariable') },
};
