import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { createWorkDirectory } from '../support/work-directory.mjs';
import { createLuaScript, runWrk } from '../support/load.mjs';
import { CLI, findFreePort, startCommand } from '../support/servers.mjs';
import { measureAlternately } from '../support/timing.mjs';

const BODIES = {
  '/data': ['application/json', JSON.stringify({ text: 'a'.repeat(200) })],
  '/page': ['text/html', `<html><head><title>A</title></head><body>${'<p>Text</p>'.repeat(9000)}`],
};
const APP = `
  const bodies = ${JSON.stringify(BODIES)};
  require('node:http').createServer(({ url }, response) => {
    response.setHeader('content-type', bodies[url][0]).end(bodies[url][1]);
  }).listen(process.argv[2], '127.0.0.1');`;
const BARE_PROXY = `
  const http = require('node:http');
  const app = { host: '127.0.0.1', port: process.argv[3], agent: new http.Agent({ keepAlive: true }) };
  http.createServer((request, response) => {
    const { method, url: path, headers } = request;
    const relay = (responseBody) => responseBody.pipe(response.writeHead(responseBody.statusCode, responseBody.headers));
    request.pipe(http.request({ ...app, method, path, headers }, relay)).on('error', () => response.destroy());
  }).listen(process.argv[2], '127.0.0.1');`;

async function startScript(file, ...args) {
  const port = await findFreePort();
  return { port, ...(await startCommand([process.execPath, file, String(port), ...args], port)) };
}

async function startShare(cwd, port) {
  const args = [CLI, 'share', String(port), '--port=0', '--management-port=0'];
  const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'inherit'] });
  for await (const line of createInterface({ input: child.stdout }))
    if (line.startsWith('Share')) return { child, link: new URL(line.split(/ +/)[1]) };
  throw new Error('mockwright share printed no link.');
}

/** The floor is a bare keep-alive proxy, which checks no key and changes no page. */
async function measureRow(work, path, floor, link, { quick }) {
  const entry = await fetch(link.origin + path + link.search);
  const text = await entry.text();
  const isExpected =
    text.replace(/<script.*?<\/script>/, '') === BODIES[path][1] &&
    text.includes('overlay.js') === (path === '/page');
  if (!isExpected) throw new Error(`${path} has an unexpected body: ${text.slice(0, 300)}`);
  const cookie = entry.headers
    .getSetCookie()
    .map((one) => one.split(';')[0])
    .join('; ');
  const directory = createWorkDirectory({
    'load.lua': createLuaScript([{ url: path, headers: { cookie } }]),
  });
  const load = (url) => runWrk(url, `${directory}/load.lua`, quick ? 1 : 2);
  const contenders = { floor: () => load(floor), mockwright: () => load(link.origin) };
  if (!quick) await measureAlternately(1, contenders);
  return {
    work,
    unit: 'requests/s',
    better: 'higher',
    figures: await measureAlternately(quick ? 1 : 3, contenders),
  };
}

export default async function* measure(options) {
  const cwd = createWorkDirectory({
    'app.cjs': APP,
    'proxy.cjs': BARE_PROXY,
    'mocks/mappings/.keep': '',
  });
  const app = await startScript(`${cwd}/app.cjs`);
  const floor = await startScript(`${cwd}/proxy.cjs`, String(app.port));
  const { child, link } = await startShare(cwd, app.port);
  try {
    for (const [path, work] of [
      ['/data', '200 bytes of JSON'],
      ['/page', 'a 100 KB page that gets the overlay'],
    ])
      yield await measureRow(`Through a share: ${work}`, path, floor.url, link, options);
  } finally {
    child.kill();
    await Promise.all([once(child, 'exit'), app.stop(), floor.stop()]);
  }
}
