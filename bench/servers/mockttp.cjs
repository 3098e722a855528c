const { getLocal } = require('mockttp');

const [root, port] = process.argv.slice(2);
const server = getLocal({ recordTraffic: false });

function createRule({ kind, path, subset }) {
  if (kind === 'body') return server.forPost(path).withJsonBodyIncluding(subset);
  if (kind === 'exact') return server.forGet(path);
  return server.forGet(new RegExp(`^${path.replace('{id}', '[^/]+')}$`));
}

const rules = require(`${root}/routes.json`).map((route) =>
  createRule(route).always().thenJson(200, route.responseBody),
);
void Promise.all(rules).then(() => server.start(Number(port)));
