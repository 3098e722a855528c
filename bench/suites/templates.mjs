import { createWorkDirectory } from '../support/work-directory.mjs';
import { measureUnderLoad } from '../support/load.mjs';

const MAPPINGS = 1000;

function createOrder(id, lines) {
  const items = Array.from({ length: lines }, (_line, index) => ({
    sku: `s-${index}`,
    price: index + 1,
  }));
  return { id: `order-${id}`, customer: { name: 'Ada' }, items };
}

const LIST = `{"id":"{{jsonPath request.body '$.id'}}","lines":[{{#each (jsonPath request.body '$.items') as |item|}}{"sku":"{{upper item.sku}}","total":{{math item.price '*' 2}} }{{#unless @last}},{{/unless}}{{/each}}]}`;

function createListExchange(lines) {
  return (id) => {
    const requestBody = createOrder(id, lines);
    const totals = requestBody.items.map(({ sku, price }) => ({
      sku: sku.toUpperCase(),
      total: price * 2,
    }));
    return {
      method: 'POST',
      body: JSON.stringify(requestBody),
      responseBody: { id: requestBody.id, lines: totals },
    };
  };
}

/** Each workload is a template, and the request and expected response for one mapping. */
const WORKLOADS = [
  {
    name: 'path, query and header',
    template:
      '{"id":"{{request.path.id}}","page":{{request.query.page}},"trace":"{{request.headers.X-Trace}}"}',
    exchange: (id) => ({
      method: 'GET',
      headers: { 'X-Trace': 'abc' },
      responseBody: { id: String(id), page: 2, trace: 'abc' },
    }),
  },
  {
    name: 'dates and random values',
    template: `{"id":"{{randomValue type='UUID'}}","at":"{{now}}","due":"{{now offset='3 days' timezone='Europe/Oslo' format='yyyy-MM-dd HH:mm'}}"}`,
    exchange: () => ({ method: 'GET' }),
  },
  { name: 'a loop over 5 JSON items', template: LIST, exchange: createListExchange(5) },
  {
    name: 'a loop over 1,000 JSON items',
    template: LIST,
    exchange: createListExchange(1000),
    sample: 20,
  },
  {
    name: 'XPath',
    template: "<paid>{{xPath request.body '/order/id/text()'}}</paid>",
    exchange: (id) => ({
      method: 'POST',
      headers: { 'Content-Type': 'text/xml' },
      body: `<order><id>${id}</id><customer>Ada</customer></order>`,
      responseBody: `<paid>${id}</paid>`,
    }),
  },
];

async function measureRow({ name, template, exchange, sample = MAPPINGS }, options) {
  const mappings = Array.from({ length: MAPPINGS }, (_mapping, id) => ({
    request: { urlPathTemplate: `/shop-${id}/orders/{id}` },
    response: { body: template, transformers: ['response-template'] },
  }));
  const requests = Array.from({ length: sample }, (_request, index) => {
    const id = index * (MAPPINGS / sample);
    return { url: `/shop-${id}/orders/${id}?page=2`, ...exchange(id) };
  });
  const root = `${createWorkDirectory({ 'mocks/mappings/all.json': { mappings } })}/mocks`;
  const { rate } = await measureUnderLoad(['mockwright', 'WireMock'], root, requests, options);
  return {
    work: `Templates with ${name}, ${MAPPINGS.toLocaleString('en')} mappings`,
    unit: 'requests/s',
    better: 'higher',
    figures: rate,
    target: { WireMock: 2 },
  };
}

export default async function* measure(options) {
  for (const workload of WORKLOADS) yield measureRow(workload, options);
}
