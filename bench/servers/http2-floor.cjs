const { createServer } = require('node:http2');

const [root, port] = process.argv.slice(2);
const bodiesByUrl = new Map(
  require(`${root}/routes.json`).map(({ url, responseBody }) => [
    url,
    Buffer.from(JSON.stringify(responseBody)),
  ]),
);

createServer()
  .on('stream', (stream, headers) => {
    const body = bodiesByUrl.get(headers[':path']);
    stream.on('error', () => {});
    stream.respond({ 'content-type': 'application/json', 'content-length': body.length });
    stream.end(body);
  })
  .listen(Number(port), '127.0.0.1');
