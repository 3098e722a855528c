const { createServer } = require('node:http');

const [root, port] = process.argv.slice(2);
const bodiesByUrl = new Map(
  require(`${root}/routes.json`).map(({ url, responseBody }) => [
    url,
    Buffer.from(JSON.stringify(responseBody)),
  ]),
);

createServer((request, response) => {
  const body = bodiesByUrl.get(request.url);
  response.writeHead(200, { 'Content-Type': 'application/json', 'Content-Length': body.length });
  response.end(body);
}).listen(Number(port), '127.0.0.1');
