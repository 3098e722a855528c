import { expect, test } from 'vitest';
import { createTempDirectory } from '../helpers/temp-directory.js';
import { runCli } from '../helpers/process.js';

const cwd = createTempDirectory({
  'mock/mappings/bad.json': '{\n  "request": {"ur": "/"},\n  "response": {}\n}',
});

test('--help lists every command and the exit codes', async () => {
  const { code, stdout } = await runCli(['--help']);
  expect(code).toBe(0);
  for (const name of 'serve mcp init check generate coverage record import cleanup share'.split(
    ' ',
  ))
    expect(stdout).toMatch(new RegExp(`^  ${name} `, 'm'));
  expect(stdout).toContain('Exit codes');
});

test("serve --help shows our flags, and then WireMock's", async () => {
  const { code, stdout } = await runCli(['serve', '--help']);
  expect(code).toBe(0);
  expect(stdout).toMatch(/--root <directory>.*--tools.*WireMock's flags:.*--root-dir/s);
  expect(stdout).not.toContain('--jetty');
});

test.each([
  ['', 'Usage: mockwright'],
  ['serv', 'Did you mean serve?'],
  ['serve --prot 1', 'Did you mean --port?'],
  ['serve --port', "'--port <port>' argument missing"],
  ['serve --port abc', '--port must be a number, but is "abc".'],
  ['serve --tools mappings,share', '--tools must be "mappings" or "authoring" or "shares"'],
  ['serve --extensions com.example.Mine', "WireMock's --extensions is not supported"],
  ['serve', 'The root "mocks" is not a directory. Did you mean "mock"?'],
  ['serve --root mock', 'mock/mappings/bad.json:2: request.ur is not a known field'],
])('"mockwright %s" exits with 2 and prints the cause', async (line, message) => {
  const { code, stdout, stderr } = await runCli(line.split(' ').filter(Boolean), { cwd });
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
});
