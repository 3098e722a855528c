import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { isDeepStrictEqual, promisify } from 'node:util';
import { createWorkDirectory } from './work-directory.mjs';
import { startServer } from './servers.mjs';
import { measureAlternately } from './timing.mjs';

const CHECKED_REQUESTS = 40;
const JSON_TYPE = { 'Content-Type': 'application/json' };

/** A step that is prime, so that neighbouring requests go to distant routes. */
function shuffleRequests(requests) {
  return requests.map((_request, index) => requests[(index * 7919) % requests.length]);
}

/** Throws unless the server returns the request's `status` (200) and `responseBody` (JSON or text). */
export async function assertResponse(
  base,
  { method, url, headers, body, status = 200, responseBody },
) {
  const init = { method, headers: headers ?? (body && JSON_TYPE), body };
  const response = await fetch(base + url, init);
  const text = await response.text();
  const isExpected =
    response.status === status &&
    (responseBody === undefined ||
      isDeepStrictEqual(typeof responseBody === 'string' ? text : JSON.parse(text), responseBody));
  if (!isExpected)
    throw new Error(`${base}${url} returned ${response.status}: ${text.slice(0, 300)}`);
}

export function createLuaScript(requests) {
  const quoteLua = (text) => `[==[${text}]==]`;
  const lines = requests.map(({ method = 'GET', url, headers, body }) => {
    const fields = Object.entries(headers ?? (body ? JSON_TYPE : {})).map(
      ([name, value]) => `[ ${quoteLua(name)} ] = ${quoteLua(value)}`,
    );
    return `add("${method}", ${quoteLua(url)}, {${fields.join(', ')}}, ${body ? quoteLua(body) : 'nil'})`;
  });
  return `local all, sent = {}, 0
local function add(...) all[#all + 1] = wrk.format(...) end
function init() ${lines.join('\n')} end
function request() sent = sent % #all + 1; return all[sent] end`;
}

export async function runWrk(url, script, seconds, expectsErrors) {
  const args = ['-t1', '-c16', `-d${seconds}s`, '--timeout=60s', '-s', script, url];
  const { stdout } = await promisify(execFile)('wrk', args);
  if (!expectsErrors && /Non-2xx|Socket errors/.test(stdout)) throw new Error(stdout);
  return Number(/Requests\/sec:\s*([\d.]+)/.exec(stdout)[1]);
}

/**
 * Starts the named servers on one root, checks their responses, warms them up and loads them alternately.
 * Returns each one's median `rate` in requests a second, and its `peakMegabytes`.
 */
export async function measureUnderLoad(names, root, requests, { quick }) {
  const ordered = shuffleRequests(requests);
  const script = join(createWorkDirectory({ 'load.lua': createLuaScript(ordered) }), 'load.lua');
  const expectsErrors = requests.some(({ status }) => status >= 400);
  const servers = {};
  const load = (name, seconds) =>
    runWrk(servers[name].url, script, quick ? 1 : seconds, expectsErrors);
  for (const name of names) {
    servers[name] = await startServer(name, root);
    for (const request of ordered.slice(0, CHECKED_REQUESTS))
      await assertResponse(servers[name].url, request);
    if (!quick) await load(name, name === 'WireMock' ? 30 : 2);
  }
  const contenders = Object.fromEntries(names.map((name) => [name, () => load(name, 2)]));
  const rate = await measureAlternately(quick ? 1 : 3, contenders);
  const peakMegabytes = Object.fromEntries(
    names.map((name) => [name, servers[name].peakMegabytes()]),
  );
  for (const name of names) await servers[name].stop();
  return { rate, peakMegabytes };
}
