import { hostname } from 'node:os';
import * as fc from 'fast-check';
import { createMock, startMock } from 'mockwright';
import type { Mock } from 'mockwright';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';

const PNG = Buffer.from([0x89, 0xff, ...Buffer.from('{{request.url}}')]);
const root = createTempRoot({
  '__files/logo.png': PNG,
  'secret.txt': 'canary',
  '__files/p.hbs': 'file',
});
let mock: Mock;
beforeAll(async () => {
  mock = await createMock({ root, templating: 'all' });
});
afterAll(() => mock.stop());

async function requestWithStub(response: object, body?: string, path = '/t') {
  mock.reset();
  mock.stub({ request: {}, response });
  const fetchResponse = await mock.fetch(`http://api.test${path}`, { method: 'POST', body });
  return { status: fetchResponse.status, text: await fetchResponse.text() };
}

const renderTemplate = async (template: string, body?: string) =>
  (await requestWithStub({ body: template }, body)).text;

describe('a helper error that WireMock renders', () => {
  test.each([
    [
      "{{jsonPath request.body '$.id'}}",
      '{CANARY is not valid JSON',
      'the input is not valid JSON',
    ],
    ["{{xPath request.body '/a'}}", '{CANARY is not valid XML', 'the input is not valid XML'],
    [
      "{{jsonMerge request.body '{}'}}",
      "Base JSON is not valid JSON ('{CANARY')",
      'Base JSON is not valid JSON',
    ],
    [
      "{{jsonRemove request.body '$.a'}}",
      "Input JSON string is not valid JSON ('{CANARY')",
      'Input JSON string is not valid JSON',
    ],
    ["{{regexExtract request.body '[0-9]+'}}", 'Nothing matched [0-9]+', 'Nothing matched [0-9]+'],
    [
      "{{math 1 '^' 2}}",
      '^ is not a valid mathematical operator',
      '^ is not a valid mathematical operator',
    ],
  ])('%s keeps the body and fails without quoting the input', async (tag, renderedText, reason) => {
    expect(await requestWithStub({ body: `a ${tag} b` }, '{CANARY')).toEqual({
      status: 200,
      text: `a [ERROR: ${renderedText}] b`,
    });
    expect(() => mock.verify()).toThrow(
      `The template in response.body failed at ${tag}: ${reason}\n`,
    );
  });

  const invalidCall = "jsonPath request.body '$.id'";
  test.each([
    ['response.headers.X-Id', { headers: { 'X-Id': `{{${invalidCall}}}` } }],
    ['response.jsonBody', { jsonBody: { id: `{{${invalidCall}}}` } }],
    ['response.stream.events[0]', { stream: { events: [`{{${invalidCall}}}`] } }],
    ['response.body', { body: `{{#if (${invalidCall})}}yes{{/if}}` }],
  ])('fails in %s, also if the text is not in the output', async (field, response) => {
    expect((await requestWithStub(response, '{text')).status).toBe(200);
    expect(() => mock.verify()).toThrow(`The template in ${field} failed at`);
  });

  test('a default, a missing value and echoed error text are not errors', async () => {
    const template =
      "{{regexExtract request.body 'x' default='none'}} {{jsonPath request.body '$.b'}}{{jsonPath request.body '$.a'}}";
    expect(await renderTemplate(template, '{"a":"[ERROR: data]"}')).toBe('none [ERROR: data]');
    expect(() => mock.verify()).not.toThrow();
  });
});

describe('when templating is enabled', () => {
  test('applies to mappings with the transformer, or to all if global, and never to a builder', async () => {
    await using defaultMock = await createMock();
    defaultMock.stub({ request: {}, response: { body: '{{request.url}}' } });
    expect(await (await defaultMock.fetch('http://api.test/t')).text()).toBe('{{request.url}}');
    expect(await renderTemplate('{{request.url}}')).toBe('/t');

    mock.stub('GET /built').reply(200, '{{request.url}}');
    expect(await (await mock.fetch('http://api.test/built')).text()).toBe('{{request.url}}');
  });

  test('a binary file is sent unchanged, and an edited file is read again', async () => {
    await requestWithStub({ bodyFileName: 'logo.png' });
    expect(Buffer.from(await (await mock.fetch('http://api.test/')).arrayBuffer())).toEqual(PNG);

    writeFiles(root, { '__files/page.txt': '{{request.url}}' });
    expect((await requestWithStub({ bodyFileName: 'page.txt' })).text).toBe('/t');
    writeFiles(root, { '__files/page.txt': 'now {{request.method}}' });
    expect(await (await mock.fetch('http://api.test/')).text()).toBe('now GET');
  });

  test('request.id is the id in the journal', async () => {
    await using listeningMock = await startMock({ templating: 'all' });
    listeningMock.stub({ request: {}, response: { body: '{{request.id}} {{hostname}}' } });
    const text = await (await fetch(listeningMock.url)).text();
    const journal: any = await (await fetch(`${listeningMock.url}/__admin/requests`)).json();
    expect(text).toBe(`${journal.requests[0].id} ${hostname()}`);
  });

  test('now is the real time under fake timers', async () => {
    const startTime = Date.now();
    vi.useFakeTimers({ now: 0, toFake: ['Date'] });
    const text = await renderTemplate("{{now format='epoch'}}").finally(() => vi.useRealTimers());
    expect(Number(text)).toBeGreaterThan(startTime - 60_000);
  });
});

describe('an error includes its location and advice, and fails the test', () => {
  test.each([
    [
      '{{uper request.url}}',
      'response.body failed at {{uper request.url}}',
      'Did you mean "upper"?',
    ],
    ['a\n{{#if x}}\nb', '{{#if x}} on line 2', 'Add {{/if}}'],
    ['{"n":{{request.url}}}', '{{request.url}}', 'Put a space before that brace'],
    ['{{#each (array 1)}}{{/if}}', '{{/if}}', 'needs {{/each}} first'],
    ['{{gt request.headers.host 1}}', 'cannot compare', 'add .[0] for the first'],
    ["{{#if true}}\n{{math 1 '/' 0}}{{/if}}", "at {{math 1 '/' 0}} on line 2", 'divides by zero'],
    ["{{now format='yyyy-MM-ddTHH'}}", 'T is not a letter', "Quote it, as 'T'"],
    ["{{now timezone='Mars/Base'}}", '"Mars/Base"', 'Europe/Oslo'],
  ])('%j', async (body, location, advice) => {
    const { status, text } = await requestWithStub({ body });
    expect(status).toBe(500);
    expect(text).toContain(location);
    expect(text).toContain(advice);
    expect(() => mock.verify()).toThrow(advice);
  });

  test('an error in a body file includes the file name and line', async () => {
    writeFiles(root, { '__files/bad.txt': 'one\ntwo\n{{sign request.body}}' });
    expect((await requestWithStub({ bodyFileName: 'bad.txt' })).text).toContain(
      '__files/bad.txt failed at {{sign request.body}} on line 3: there is no helper "sign"',
    );
  });

  test.each([
    [{ response: { transformers: ['body-signer'] } }, 'The transformer "body-signer" is not built'],
    [{ response: { transformers: ['response-templates'] } }, 'Did you mean "response-template"?'],
    [{ response: {}, postServeActions: { counter: {} } }, 'The action "counter" is not built in'],
    [{ response: {}, serveEventListeners: [{ name: 'audit' }] }, 'The action "audit"'],
  ])('a Java extension: %j', async (mapping, message) => {
    mock.reset();
    mock.stub({ request: { url: '/java' }, ...mapping });
    mock.stub({ request: { url: '/plain' }, response: {} });
    expect((await mock.fetch('http://api.test/java')).status).toBe(500);
    expect((await mock.fetch('http://api.test/plain')).status).toBe(200);
    expect(() => mock.verify()).toThrow(message);
  });
});

describe('a template can access only its model', () => {
  test('no JavaScript property is accessible', async () => {
    const template =
      "{{constructor}}{{request.context}}{{request.url.constructor}}{{request.path.map}}{{#with (array 1)}}{{__proto__}}{{/with}}{{jsonPath '{}' '$.constructor'}}";
    expect(await renderTemplate(template)).toBe('');
    expect(await renderTemplate("{{constructor 'a'}}")).toContain(
      'there is no helper "constructor"',
    );
    expect(await renderTemplate("{{jsonMerge '{}' request.body}}", '{"__proto__":{"a":1}}')).toBe(
      '{"__proto__":{"a":1}}',
    );
    expect({}).not.toHaveProperty('a');
  });

  test('files outside __files, partials on disk and external XML entities are inaccessible', async () => {
    const traversalResponse = await requestWithStub(
      { bodyFileName: '{{request.body}}' },
      '../secret.txt',
    );
    expect(traversalResponse.text).toContain('points outside');
    expect(await renderTemplate('{{> p}}')).toContain('there is no partial "p"');
    const xml = `<!DOCTYPE a [<!ENTITY e SYSTEM "file://${root}/secret.txt">]><a>&e;</a>`;
    expect(await renderTemplate("{{xPath request.body '/a/text()'}}", xml)).toContain(
      'is not valid XML',
    );
  });

  test('only the permitted environment variables are readable', async () => {
    vi.stubEnv('WIREMOCK_REGION', 'north');
    vi.stubEnv('SHOP_REGION', 'south');
    const body = "{{systemValue key='WIREMOCK_REGION'}} {{systemValue key='SHOP_REGION'}}";
    await using shopMock = await createMock({
      templating: 'all',
      permittedSystemKeys: ['shop_.*'],
    });
    shopMock.stub({ request: {}, response: { body } });

    expect(await renderTemplate(body)).toBe('north [ERROR: Access to SHOP_REGION is denied]');
    expect(await (await shopMock.fetch('http://api.test/')).text()).toBe(
      '[ERROR: Access to WIREMOCK_REGION is denied] south',
    );
    vi.unstubAllEnvs();
  });
});

describe('limits', () => {
  const doublingLoopStart = "{{val 'ab' assign='a'}}{{#each (range 1 60)}}";
  test.each([
    ['{{#each (range 1 2000000000)}}x{{/each}}', 'limit of 2,000,000 steps'],
    ['{{#each (range 1 9999)}}{{size (range 1 99999)}}{{/each}}', 'limit of 2,000,000 steps'],
    [`${doublingLoopStart}{{#assign 'a'}}{{a}}{{a}}{{/assign}}{{/each}}`, 'limit of 64 MiB'],
    ["{{rjust 'a' size=2000000000}}", 'limit of 64 MiB'],
    ['{{randomValue length=2000000000}}', 'limit of 64 MiB'],
    ["{{stringFormat '%2000000000s' 'a'}}", 'limit of 64 MiB'],
    ["{{math '1e999999999' '+' 1}}", 'limit of 1000 digits'],
    ['{{#*inline "a"}}{{> a}}{{/inline}}{{> a}}', 'limit of 100 levels'],
    [`{{#if a}}${'{{else if a}}'.repeat(500)}{{/if}}`, 'limit of 500 levels'],
    ['{{#if true}}'.repeat(501), 'limit of 500 levels'],
    [`{{not ${'(not '.repeat(501)}}}`, 'limit of 500 levels'],
  ])('rejects case %$', async (template, limit) => {
    expect(await renderTemplate(template)).toContain(limit);
    expect(await renderTemplate('{{request.url}}')).toBe('/t');
  });

  test('renders the maximum nesting depth', async () => {
    expect(
      await renderTemplate(`${'{{#each (array 1)}}'.repeat(500)}x${'{{/each}}'.repeat(500)}`),
    ).toBe('x');
  });

  test('renders a long loop within the limit', async () => {
    const items = Array.from({ length: 20_000 }, (_item, id) => ({ id }));
    const template = "{{#each (jsonPath request.body '$')}}{{jsonPath this '$.id'}},{{/each}}";
    expect(await renderTemplate(template, JSON.stringify(items))).toBe(
      items.map(({ id }) => `${id},`).join(''),
    );
  });
});

describe("WireMock's bugs that are not reproduced", () => {
  const body = '{"a":{"k":1,"key":"own"},"b":[{"k":2}],"n":null}';
  test.each([
    [
      "{{date (parseDate '2021-07-03T12:00:00Z') timezone='America/New_York' format='HH z'}}",
      '08 EDT',
    ],
    ["{{jsonPath request.body '$..k'}}", '[1,2]'],
    ["{{jsonRemove request.body '$.a'}}", '{"b":[{"k":2}],"n":null}'],
    ["{{#each (array 'a') as |x|}}{{#each (array 1 2)}}{{x}}{{this}}{{/each}}{{/each}}", 'a1a2'],
    ["{{#each (jsonPath request.body '$.b') as |x|}}{{this.k}}{{/each}}", '2'],
    ["{{#each (jsonPath request.body '$.none')}}x{{else}}none{{/each}}", 'none'],
    ["{{#each (array (jsonPath request.body '$.a'))}}{{@key}}{{/each}}", '0'],
    ["{{xPath '<a><![CDATA[<b>]]></a>' '/a/text()'}}", '<b>'],
  ])('%s', async (template, expected) => {
    expect(await renderTemplate(template, body)).toBe(expected);
  });
});

describe('properties', () => {
  const propertyOptions = { seed: 4, numRuns: 400 };

  test('any template is rendered, or rejected with an error that names the invalid tag', async () => {
    const fragment = fc.constantFrom(
      ...'{{ }} {{{ }}} {{{{ {{# {{/ {{^ {{> {{! {{= =}} {{#if {{/if}} {{else}} {{#each {{/each}}'.split(
        ' ',
      ),
      ...'~ \\ ( ) [ ] \' " . ../ @ = | as -- 1 1.5 a this upper array request.url é'.split(' '),
      ' ',
      '\n',
    );
    const property = fc.asyncProperty(fc.array(fragment, { maxLength: 14 }), async (fragments) => {
      const { status, text } = await requestWithStub({ body: fragments.join('') });
      if (status !== 200) expect(text).toContain('The template in response.body failed at ');
      expect(text).not.toMatch(/Cannot read|is not a function|call stack/);
    });
    await fc.assert(property, propertyOptions);
  });

  test('JSON round-trips through the parsing and encoding helpers', async () => {
    const template =
      "[{{jsonPath request.body '$'}},{{formatJson request.body}},{{toJson (parseJson request.body)}},{{base64 (base64 request.body) decode=true}},{{urlEncode (urlEncode request.body) decode=true}}]";
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { depthSize: 'small' },
        fc.string({ unit: 'grapheme' }),
        fc.double({ noNaN: true, noDefaultInfinity: true }),
        fc.integer(),
        fc.array(tie('value'), { maxLength: 3 }),
        fc.dictionary(fc.oneof(fc.string(), fc.nat(9).map(String)), tie('value'), { maxKeys: 3 }),
      ),
    }));
    const property = fc.asyncProperty(value, async (jsonValue) => {
      const body = JSON.stringify([jsonValue]);
      const copies = JSON.parse(await renderTemplate(template, body)).map((copy: any) =>
        JSON.stringify(copy),
      );
      expect(copies).toEqual(Array(5).fill(body));
    });
    await fc.assert(property, { ...propertyOptions, numRuns: 150 });
  });
});
