import { percentDecode } from '../../formats/url-encoding.js';
import { defineLazyModule } from '../../support/lazy-module.js';
import { normalizeBodyFileName } from '../mapping/response-body.js';
import type { MockRequest } from '../match/mock-request.js';
import type { Stub } from '../stubs/stub.js';
import type { Engine } from './engine.js';
import type { Scenario } from './scenario.js';

const loadMediaTypes = defineLazyModule(() => require('mrmime') as typeof import('mrmime'));

/**
 * Creates a stub that serves the request's path from `__files`, as WireMock does for an unmatched
 * GET.
 */
export function createStaticFileStub(
  engine: Engine,
  request: MockRequest,
  scenario: Scenario,
): Stub | undefined {
  const { method, path } = request;
  const name = method === 'GET' ? findStaticFileName(path, scenario) : undefined;
  if (name === undefined || isMappingBodyFile(name, engine, scenario)) return undefined;
  const contentType = /\.\w+$/.test(name)
    ? loadMediaTypes()
        .lookup(name)
        ?.replace(/^text\/xml$/, 'application/xml')
    : 'application/json';
  return engine.compiler.createStub({
    mapping: {
      request: { method, urlPath: path },
      response: { bodyFileName: name, headers: contentType ? { 'Content-Type': contentType } : {} },
    },
    source: { kind: 'memory', label: `__files/${name}` },
    statelessMatchers: [],
    order: 0,
    templating: 'never',
  });
}

function findStaticFileName(path: string, scenario: Scenario): string | undefined {
  const name = normalizeBodyFileName(percentDecode(path.replace(/^\/__files\//, '/')));
  return [name, normalizeBodyFileName(`${name}/index.html`)].find((candidate) => {
    try {
      return !/(^|\/)\./.test(candidate) && scenario.findBodyFile(candidate) !== undefined;
    } catch {
      // The path escapes the directory or is not a valid file name, so the request stays unmatched.
      return false;
    }
  });
}

/**
 * A mapping's `bodyFileName` is never served statically, which would hide that the request did not
 * match.
 */
function isMappingBodyFile(name: string, engine: Engine, scenario: Scenario): boolean {
  const stubSets = scenario.inheritanceChain.flatMap(({ loadedStubs, memoryStubs }) => [
    loadedStubs,
    memoryStubs,
  ]);
  return [engine.testStubs, ...stubSets].some((stubs) =>
    [...stubs].some(({ mapping }) => {
      const { bodyFileName } = mapping.response;
      return bodyFileName !== undefined && normalizeBodyFileName(bodyFileName) === name;
    }),
  );
}
