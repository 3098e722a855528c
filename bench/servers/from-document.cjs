const { startMock } = require('mockwright');

const [openapi, port] = process.argv.slice(2);

// Generation waits for no I/O here, so the port serves nothing until it is done.
void startMock({ openapi, port: Number(port) }).then((mock) => mock.generate(openapi));
