import * as fc from 'fast-check';
import { createMock } from 'mockwright';
import { afterAll, describe, expect, test } from 'vitest';
import { createTempRoot, writeFiles } from '../helpers/temp-directory.js';

describe('a template helper', async () => {
  const root = createTempRoot({
    'data/data.csv': '\uFEFFname,title\r\nann, "Chef, ""head"""\r\n\r\nbob,Cook\nann,Other\n',
    'data/semicolons.csv': 'name;title\nann;Chef\n',
    'data/broken.csv': 'name,title\nann,CANARY"\n',
    'secret.csv': 'name,title\nann,CANARY\n',
    'scenarios/other/mappings/a.json': { request: {}, response: { body: "{{csvDataFile '1,1'}}" } },
  });
  const mock = await createMock({ root, templating: 'all' });
  afterAll(() => mock.stop());

  function requestTemplate(body: string, headers = {}) {
    mock.reset();
    mock.stub({ request: {}, response: { body, headers } });
    return mock.fetch('http://a.test/?name=ann&n=2');
  }
  const renderTemplate = async (body: string) => (await requestTemplate(body)).text();

  test.each([
    ['{{randomInteger}}', /^\d+$/],
    ["{{randomInteger 7 '7'}}", /^7$/],
    ['{{randomDouble}}', /^-?\d\.\d+(E-\d+)?$/],
    ['{{randomString}}', /^[A-Za-z\d]{32}$/],
    ['{{randomUUID}}', /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/],
    [
      "{{randomValue length=200 type='ALPHABETIC' mixedcase=true}}",
      /^(?=.*[a-z])(?=.*[A-Z])[A-Za-z]{200}$/,
    ],
    ['{{httpNow}}', /^\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT$/],
    ["{{csvDataFile '2,2'}}/{{csvDataFile '3,1'}}", /^Chef, "head"\/bob$/],
    ["{{select 'title from data.csv where name equals' request.query.name}}", /^Chef, "head"$/],
    ["{{select 'title from data.csv where name equals' 'name' default='none'}}", /^none$/],
    ["{{equal request.query.n 2}} {{#equal request.method 'PUT'}}a{{else}}b{{/equal}}", /^true b$/],
    [
      '{{#times request.query.n}}{{@index}}{{request.query.name}}{{#unless @last}},{{/unless}}{{/times}}',
      /^0ann,1ann$/,
    ],
    [
      "{{#assign 'times'}}3{{/assign}}{{#assign 'httpNow'}}4{{/assign}}{{times}}{{httpNow}}{{select}}{{#times}}!{{/times}}",
      /^34!$/,
    ],
  ])('%s renders %s', async (template, pattern) => {
    expect(await renderTemplate(template)).toMatch(pattern);
    mock.verify();
  });

  test.each([
    ['add=true days=3', 72],
    ["add='false' days='1' hours=2", -26],
  ])('dateOffset %s adds %i hours', async (options, hours) => {
    const rendered = Number(await renderTemplate(`{{dateOffset ${options} format='epoch'}}`));
    expect(Math.round((rendered - Date.now()) / 3_600_000)).toBe(hours);
  });

  test('modifyResponse sets the status and replaces a header, for that response only', async () => {
    const template = `{{#equal request.query.n 2}}{{modifyResponse 'statusCode' 409}}{{modifyResponse 'headerValue' 'x-a' request.query.name}}{{/equal}}b`;
    const summarize = async (response: Response) => [
      response.status,
      response.headers.get('x-a'),
      await response.text(),
    ];
    expect(await summarize(await requestTemplate(template, { 'X-A': 'a' }))).toEqual([
      409,
      'ann',
      'b',
    ]);
    expect(await summarize(await mock.fetch('http://a.test/'))).toEqual([200, 'a', 'b']);
  });

  test.each([
    ["{{dataSource '.csv' 'SELECT 1'}}", 'SQL helper is not supported'],
    ["{{csvDataFile '9,1'}}", 'data/data.csv has 4 rows, so there is no row 9'],
    ["{{select 'titel from data.csv where name equals' 'a'}}", 'Did you mean "title"?'],
    [
      "{{select 'title from semicolons.csv where name equals' 'a'}}",
      'split at commas, is: "name;title"',
    ],
    [
      "{{select 'title from broken.csv where name equals' 'a'}}",
      'data/broken.csv:2 is not valid CSV',
    ],
    ["{{select 'title from none.csv where name equals' 'a'}}", 'there is no file data/none.csv'],
    ["{{select 'title from ../secret.csv where name equals' 'ann'}}", 'points outside'],
    ['{{#times 999999999}}a{{/times}}', 'exceeds the limit'],
    ['{{dateOffset day=1}}', 'takes only the options'],
    ["{{modifyResponse 'headerValue' 'a b' 1}}", 'must be an HTTP token'],
  ])('%s fails the test', async (template, message) => {
    const response = await requestTemplate(template);
    expect(response.status).toBe(500);
    expect(await response.text()).not.toContain('CANARY');
    expect(() => mock.verify()).toThrow(message);
  });

  test("reads the root's data in any scenario, and again after a change", async () => {
    mock.reset();
    mock.selectScenario('other');
    expect(await (await mock.fetch('http://a.test/')).text()).toBe('name');
    writeFiles(root, { 'data/data.csv': 'changed' });
    expect(await (await mock.fetch('http://a.test/')).text()).toBe('changed');
  });
});

describe('a scenario that extends several', () => {
  const createMapping = (urlPath: string, body: string) => ({
    request: { urlPath },
    response: { body },
  });
  const createScenarioFiles = (name: string, extendsList: string, paths: string[] = []) => ({
    [`scenarios/${name}/scenario.properties`]: `extends=${extendsList}`,
    [`scenarios/${name}/mappings/a.json`]: {
      mappings: paths.map((path) => createMapping(path, name)),
    },
  });

  async function readBodies(files: object, scenario: string, paths: string[], options = {}) {
    await using mock = await createMock({
      root: createTempRoot({ ...files }),
      scenario,
      ...options,
    });
    return await Promise.all(
      paths.map(async (path) => (await mock.fetch(`http://a.test${path}`)).text()),
    );
  }

  test('prefers an earlier parent, and any parent to the ancestor that they share', async () => {
    const files = {
      'mappings/a.json': {
        mappings: ['/ab', '/b', '/root'].map((path) => createMapping(path, 'root')),
      },
      'mappings/file.json': { request: { urlPath: '/file' }, response: { bodyFileName: 'f' } },
      '__files/f': 'root',
      'scenarios/b/__files/f': 'b',
      ...createScenarioFiles('a', 'default', ['/ab', '/own']),
      ...createScenarioFiles('b', 'default', ['/ab', '/b']),
      ...createScenarioFiles('both', 'a, b', ['/own']),
    };
    expect(await readBodies(files, 'both', ['/own', '/ab', '/b', '/root', '/file'])).toEqual([
      'both',
      'a',
      'b',
      'root',
      'b',
    ]);
  });

  test('has the option mappings once, below every parent', async () => {
    const files = {
      ...createScenarioFiles('a', ''),
      ...createScenarioFiles('b', '', ['/b']),
      ...createScenarioFiles('both', 'a,b'),
    };
    const mappings = [{ priority: 9, request: {}, response: { body: 'option' } }];
    expect(await readBodies(files, 'both', ['/b', '/other'], { mappings })).toEqual([
      'b',
      'option',
    ]);
  });

  test('may name one scenario that has a comma', async () => {
    const files = { ...createScenarioFiles('a,b', '', ['/a']), ...createScenarioFiles('c', 'a,b') };
    expect(await readBodies(files, 'c', ['/a'])).toEqual(['a,b']);
  });

  test.each([
    ['default, b', 'Circular scenario inheritance: a → b → a.'],
    ['default, c', 'The scenario "a" extends "c", which does not exist.'],
  ])('extends=%s is rejected', async (extendsList, message) => {
    const files = { ...createScenarioFiles('a', extendsList), ...createScenarioFiles('b', 'a') };
    await expect(readBodies(files, 'a', [])).rejects.toThrow(message);
  });

  test('a scenario always wins over one that it extends', async () => {
    const parentSets = fc.tuple(
      ...[0, 1, 2, 3, 4].map((index) => fc.shuffledSubarray([...Array(index).keys()])),
    );
    await fc.assert(
      fc.asyncProperty(parentSets, async (parents) => {
        const edges = parents.flatMap((list, child) => list.map((parent) => [child, parent]));
        const toPath = (edge: number[]) => `/${edge.join('/')}`;
        const files = parents.map((list, index) =>
          createScenarioFiles(
            `${index}`,
            list.join(),
            edges.filter((edge) => edge.includes(index)).map(toPath),
          ),
        );
        const allFiles = Object.assign(createScenarioFiles('all', '0,1,2,3,4'), ...files);
        expect(await readBodies(allFiles, 'all', edges.map(toPath))).toEqual(
          edges.map(([child]) => `${child}`),
        );
      }),
      { seed: 1, numRuns: 10 },
    );
  });
});
