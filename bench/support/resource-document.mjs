/** An OpenAPI document in which each resource has five operations and a schema of 15 properties. */
export function createResourceDocument(resourceCount) {
  const names = [
    'users',
    ...Array.from({ length: resourceCount - 1 }, (_unused, index) => `things${index}`),
  ];
  const json = (schema) => ({ description: 'It', content: { 'application/json': { schema } } });
  const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
  const id = { name: 'id', in: 'path', required: true, schema: { type: 'integer' } };
  const operation = (schema, more) => ({
    ...more,
    responses: { 200: json(schema), 404: json(ref('Problem')) },
  });
  const paths = names.flatMap((name) => {
    const writing = operation(ref(name), { requestBody: json(ref(name)) });
    const [one, list] = [operation(ref(name)), operation({ type: 'array', items: ref(name) })];
    return [
      [`/${name}`, { get: list, post: writing }],
      [`/${name}/{id}`, { parameters: [id], get: one, put: writing, delete: one }],
    ];
  });
  const fields = Array.from({ length: 14 }, (_unused, index) => [
    `field${index}`,
    { type: 'string', maxLength: 100, description: 'One of the fields of this resource.' },
  ]);
  const properties = { id: { type: 'integer' }, ...Object.fromEntries(fields) };
  const schemas = [...names, 'Problem'].map((name) => [
    name,
    { type: 'object', required: ['id'], properties },
  ]);
  const components = { schemas: Object.fromEntries(schemas) };
  const info = { title: 'Things', version: '1' };
  return { openapi: '3.0.3', info, paths: Object.fromEntries(paths), components };
}
