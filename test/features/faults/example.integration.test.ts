import { cpSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runTests } from '../../helpers/runners.js';
import { createTempDirectory, REPOSITORY, writeFiles } from '../../helpers/temp-directory.js';
import { runFaults } from './projects.js';

function copyExample() {
  const project = createTempDirectory();
  cpSync(join(REPOSITORY, 'examples/faults'), project, {
    recursive: true,
    filter: (path) => !['node_modules', '.mockwright'].includes(basename(path)),
  });
  return project;
}

describe.concurrent('the example', { timeout: 300_000 }, () => {
  test('has ten findings, each with its line and a stub that reproduces it', async () => {
    const project = copyExample();

    const { code, report } = await runFaults(project);

    const appLines = readFileSync(join(project, 'src/shop.ts'), 'utf8').split('\n');
    const getLine = (location: string) =>
      appLines[Number(location.replace('src/shop.ts:', '')) - 1];
    const rows = report.findings.map(({ kind, operation, variant, location }: any) => [
      `${kind}: ${operation}, ${variant}`,
      getLine(location),
    ]);
    expect(Object.fromEntries(rows)).toEqual({
      'crash: GET /banner, 500': expect.stringContaining('void getJson'),
      'crash: GET /customers/{id}, address absent': expect.stringContaining('address.city'),
      'crash: GET /orders, orders empty': expect.stringContaining('orders[0]'),
      'crash: GET /products/{id}, discount null': expect.stringContaining('discount!'),
      'crash: GET /shipments/{id}, state = "returned"': expect.stringContaining('LABELS[state]'),
      'hang: GET /invoices/{id}, 404': expect.stringContaining('/invoices/'),
      'ignored-error: PUT /customers/{id}/address, 500': expect.stringContaining("send('PUT'"),
      'duplicate-write: POST /payments, connection reset': expect.stringContaining('/payments'),
      'retry-storm: GET /search, 429 with Retry-After': expect.stringContaining('/search'),
      'retry-storm: GET /stock/{id}, 500': expect.stringContaining('/stock/'),
    });
    expect(report).toMatchObject({ runCount: 59, excludedTests: [], notTried: [] });
    expect(report.findings).toHaveLength(10);
    expect(code).toBe(1);

    let source = readFileSync(join(project, 'shop.test.ts'), 'utf8');
    for (const { test: name, stub } of report.findings)
      source = source.replace(new RegExp(`test\\('${name}'.*`), (line) => `${line}\n${stub}`);
    source += `import { afterEach } from 'vitest';
      afterEach(({ task }) => console.log(task.name + ': ' + mock.requests().length + ' requests'));`;
    writeFiles(project, { 'shop.test.ts': source });
    const { tests, output } = await runTests('vitest', project);

    for (const { kind, message, test: name } of report.findings)
      if (kind === 'crash' && message.startsWith('TypeError'))
        expect(tests[name]?.errors[0]).toContain(message);
    expect(output).toMatch(/Unhandled Rejection[^]*The shop responded with 500/);
    expect(output).toContain('Test timed out in 2000ms');
    expect(tests['saves an address']?.status).toBe('passed');
    expect(output).toContain('pays for an order: 2 requests');
    expect(output).toContain('searches for products: 2 requests');
    expect(output).toContain('counts the stock: 28 requests');
  });

  test('has none once it is corrected', async () => {
    const { code, report } = await runFaults(copyExample(), ['--', '--mode', 'corrected']);

    expect(report).toMatchObject({ runCount: 59, findings: [], excludedTests: [], notTried: [] });
    expect(code).toBe(0);
  });
});
