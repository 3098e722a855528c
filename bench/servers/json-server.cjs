const jsonServer = require('json-server');

const [root, port] = process.argv.slice(2);
const { seed } = require(`${root}/resources/orders.json`);

// In memory, and without the logger, static files and compression that its command line adds.
jsonServer
  .create()
  .use(jsonServer.router({ orders: seed }))
  .listen(Number(port), '127.0.0.1');
