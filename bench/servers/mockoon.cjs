const { BuildEnvironment, BuildHTTPRoute } = require('@mockoon/commons');
const { MockoonServer } = require('@mockoon/commons-server');

const [root, port] = process.argv.slice(2);

function createRoute({ method, path, subset, responseBody }) {
  const route = BuildHTTPRoute(true);
  const rules = Object.entries(subset ?? {}).map(([modifier, value]) => ({
    target: 'body',
    modifier,
    value: String(value),
    operator: 'equals',
    invert: false,
  }));
  Object.assign(route.responses[0], {
    body: JSON.stringify(responseBody),
    headers: [{ key: 'Content-Type', value: 'application/json' }],
    disableTemplating: true,
    rules,
  });
  // Mockoon has no regular expressions in paths, so it gets the easier job.
  const endpoint = path.slice(1).replace(/\{id\}|\[0-9\]\+/, ':id');
  return { ...route, method: method.toLowerCase(), endpoint };
}

const routes = require(`${root}/routes.json`).map(createRoute);
new MockoonServer({
  ...BuildEnvironment({ port: Number(port) }),
  hostname: '127.0.0.1',
  routes,
  rootChildren: routes.map(({ uuid }) => ({ type: 'route', uuid })),
}).start();
