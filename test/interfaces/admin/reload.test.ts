import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { startMock } from 'mockwright';
import { expect, test } from 'vitest';
import { createTempRoot, writeFiles } from '../../helpers/temp-directory.js';
import { callAdminApi } from './admin-client.js';

const fileArbitrary = fc.oneof(
  fc.constant(undefined),
  fc.array(fc.nat(3), { maxLength: 3 }).map((paths) => ({ paths, insertionIndex: undefined })),
  fc.record({ paths: fc.tuple(fc.nat(3)), insertionIndex: fc.nat(2) }),
);
const editsArbitrary = fc.dictionary(fc.constantFrom('a', 'b', 'b/c', 'd', 'e'), fileArbitrary, {
  maxKeys: 3,
});

async function listMappingsByPrecedence(url: string) {
  const { mappings } = (await callAdminApi(url, 'GET /mappings')).json;
  return mappings.map(({ id, response }: any) => `${response.body} ${id}`);
}

test('after any edits, reloaded mappings have the same precedence as after a restart', async () => {
  const property = fc.asyncProperty(
    fc.array(editsArbitrary, { minLength: 6, maxLength: 6 }),
    async (rounds) => {
      const root = createTempRoot();
      await using mock = await startMock({ root });
      for (const round of rounds) {
        for (const [name, file] of Object.entries(round)) {
          const path = `mappings/${name}.json`;
          rmSync(join(root, path), { force: true });
          if (!file) continue;
          const { paths, insertionIndex } = file;
          const mappings = paths.map((url) => ({
            request: { url: `/${url}` },
            response: { body: name },
          }));
          writeFiles(root, {
            [path]:
              insertionIndex === undefined ? { mappings } : { ...mappings[0], insertionIndex },
          });
        }
        await callAdminApi(mock.url, 'POST /reset');
        await using restarted = await startMock({ root });
        expect(await listMappingsByPrecedence(mock.url)).toEqual(
          await listMappingsByPrecedence(restarted.url),
        );
      }
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 25 });
});
