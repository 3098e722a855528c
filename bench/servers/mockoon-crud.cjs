const { BuildCRUDRoute, BuildDatabucket, BuildEnvironment } = require('@mockoon/commons');
const { MockoonServer } = require('@mockoon/commons-server');

const [root, port] = process.argv.slice(2);
const { seed } = require(`${root}/resources/orders.json`);
const bucket = BuildDatabucket({ name: 'orders', value: JSON.stringify(seed) });
const route = BuildCRUDRoute(true, { endpoint: 'orders', databucketID: bucket.id });

new MockoonServer({
  ...BuildEnvironment({ port: Number(port), hasContentTypeHeader: true }),
  hostname: '127.0.0.1',
  data: [bucket],
  routes: [route],
  rootChildren: [{ type: 'route', uuid: route.uuid }],
}).start();
