import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createProject, runTests } from '../helpers/runners.js';
import { REPOSITORY } from '../helpers/temp-directory.js';

/** Returns `[path, content]` for each code block of `page` whose first line is a comment with a path. */
function extractFiles(page: string) {
  const text = readFileSync(join(REPOSITORY, 'docs', page), 'utf8');
  const blocks = [...text.matchAll(/^```(.*)\n([^]*?)^```/gm)];
  return blocks
    .filter(([, language]) => !['sh', 'text'].includes(language))
    .map(([, , content]) => {
      const path = /^(?:\/\/|#) (\S+)\n/.exec(content)?.[1];
      if (!path) throw new Error(`A code block in ${page} does not start with a path:\n${content}`);
      return [path, content] as const;
    });
}

/** Runs Vitest on `files`, and asserts that each test that they declare has run and passed. */
async function expectTestsToPass(files: Record<string, string>) {
  const titles = Object.values(files).flatMap((content) =>
    [...content.matchAll(/^test\('(.+?)'/gm)].map(([, title]) => title),
  );
  const directory = createProject({ 'package.json': { type: 'module' }, ...files });
  const { code, output, tests } = await runTests('vitest', directory);

  expect(titles).not.toEqual([]);
  expect(tests, output).toEqual(
    Object.fromEntries(titles.map((title) => [title, { status: 'passed', errors: [] }])),
  );
  expect(code, output).toBe(0);
  return output;
}

test('every recipe passes', { timeout: 180_000 }, async () => {
  // The monorepo recipe supplies the configuration, so the other recipes become one of its packages.
  const files = extractFiles('recipes.md').map(([path, content]) => [
    path.replace(/^[\w-]+\.test\.ts$/, 'packages/recipes/$&'),
    content,
  ]);

  await expectTestsToPass(Object.fromEntries(files));
});

test("the tutorial's finished project passes its coverage gate", async () => {
  // A later version of a file replaces the previous one.
  const output = await expectTestsToPass(Object.fromEntries(extractFiles('tutorial.md')));

  expect(output).toMatch(/responses +100% +3 of 3 statuses +≥ 100% +ok/);
});
