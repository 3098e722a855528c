import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseJsonTree, removeChild, removeItems } from '../../src/storage/json-edit.js';
import { replaceMappings } from '../../src/storage/mapping-edit.js';
import { MappingFile } from '../../src/storage/mapping-file.js';

const gaps = fc.constantFrom('', ' ', '\n  ', '\r\n\t', ' // note\n  ', ' /* a, b */ ');
const items = fc.array(fc.tuple(gaps, gaps, fc.boolean()), { minLength: 1, maxLength: 8 });
const createMapping = (url: string) => ({ request: { url }, response: {} });

function formatList(entries: [string, string, boolean][]) {
  const texts = entries.map(
    ([before, after], index) => before + JSON.stringify(createMapping(`/${index}`)) + after,
  );
  return `[${texts.join(',')}]`;
}

test('removing several items equals removing them one at a time', async () => {
  await fc.assert(
    fc.property(items, (entries) => {
      const text = formatList(entries);
      const indexes = [...entries.keys()].filter((index) => entries[index][2]);
      const expected = indexes.reduceRight(
        (current, index) => removeChild(current, parseJsonTree(current).children![index]),
        text,
      );
      expect(removeItems(text, parseJsonTree(text).children!, new Set(indexes))).toBe(expected);
    }),
    { seed: 22, numRuns: 200 },
  );
});

test('after consecutive edits, the values of a file equal those of its text', async () => {
  await fc.assert(
    fc.property(items, fc.array(fc.tuple(fc.nat(), fc.string())), (entries, edits) => {
      let file = new MappingFile('a.json', 'a.json', `{"mappings":${formatList(entries)}}`);
      const expected = entries.map((_entry, index) => createMapping(`/${index}`));
      for (const [number, url] of edits) {
        const index = number % entries.length;
        expected[index] = createMapping(url);
        file = replaceMappings(file, new Map([[index, expected[index]]]));
      }
      expect(file.values).toEqual(expected);
      expect(new MappingFile('a.json', 'a.json', file.text).values).toEqual(expected);
    }),
    { seed: 22, numRuns: 50 },
  );
});
