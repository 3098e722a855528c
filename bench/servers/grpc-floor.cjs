const { loadPackageDefinition, Server, ServerCredentials } = require('@grpc/grpc-js');
const { loadSync } = require('@grpc/proto-loader');

const [root, port] = process.argv.slice(2);
const { Orders } = loadPackageDefinition(loadSync(`${root}/grpc/orders.proto`)).shop;
const orders = require(`${root}/orders.json`);

const server = new Server();
server.addService(Orders.service, {
  GetOrder: ({ request }, respond) => respond(null, orders[request.id]),
});
server.bindAsync(`127.0.0.1:${port}`, ServerCredentials.createInsecure(), (error) => {
  if (error) throw error;
});
