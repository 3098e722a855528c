import { posix } from 'node:path';
import { formatImport, formatLiteral } from '../../features/authoring/draft/format-source.js';
import type { Project } from '../../features/authoring/project.js';
import type { InitChange, InitPresetOptions } from './init-change.js';
import { findPropertyValue, getEndOffset, getStartOffset, ScriptFile } from './script-file.js';

const PRESET_MODULE = 'mockwright/playwright-preset';
const CHANGE_REASON = 'the preset, which gives each test a mock';
/** In Playwright's lookup order. */
const CONFIG_EXTENSIONS = ['ts', 'js', 'mts', 'mjs', 'cts', 'cjs'];
const DEFAULT_TEST_DIRECTORY = 'e2e';

export function findPlaywrightConfig(project: Project): string | undefined {
  return CONFIG_EXTENSIONS.map((extension) => `playwright.config.${extension}`).find((name) =>
    project.hasFile(name),
  );
}

function readConfig(project: Project): string {
  const file = findPlaywrightConfig(project);
  return (file && project.readFile(file)) ?? '';
}

/** Playwright compiles TypeScript itself, so only a JavaScript configuration implies JavaScript. */
export function createPlaywrightTestPath(project: Project): string {
  const file = findPlaywrightConfig(project);
  const text = readConfig(project);
  const object = ScriptFile.tryParse(text)?.findConfiguration()?.object;
  const testDirectory = findPropertyValue(object, 'testDir');
  const directory =
    testDirectory?.type === 'StringLiteral'
      ? testDirectory.value
      : (/\btestDir\s*:[^\n]*?["']([^"'\n]+)["']/.exec(text)?.[1] ?? DEFAULT_TEST_DIRECTORY);
  const suffix = /\btestMatch\s*:[^\n]*?\b(e2e|spec|test)\b/.exec(text)?.[1] ?? 'spec';
  return posix.join(directory, `mockwright.${suffix}.${file?.endsWith('js') ? 'js' : 'ts'}`);
}

export function planPlaywrightConfig(project: Project, options: InitPresetOptions): InitChange {
  const file = findPlaywrightConfig(project);
  if (file === undefined) {
    const content = [
      formatImport('import', 'withMockwright', PRESET_MODULE),
      '',
      `export default withMockwright(${formatLiteral(options)}, ${formatLiteral({ testDir: DEFAULT_TEST_DIRECTORY })});\n`,
    ].join('\n');
    return { action: 'create', file: 'playwright.config.ts', content, reason: CHANGE_REASON };
  }
  const text = readConfig(project);
  if (text.includes(PRESET_MODULE))
    return { action: 'keep', file, reason: 'it has the preset already' };
  const script = ScriptFile.tryParse(text);
  const expression = script?.findExportedExpression();
  if (!script || !expression || script.hasIdentifier('withMockwright')) {
    const reason = `init cannot edit it safely. Wrap its configuration in withMockwright(${formatLiteral(options)}, config) from '${PRESET_MODULE}'.`;
    return { action: 'skip', file, reason };
  }
  const content = script.applyEdits('withMockwright', PRESET_MODULE, [
    [getStartOffset(expression), `withMockwright(${script.formatLiteral(options)}, `],
    [getEndOffset(expression), ')'],
  ]);
  return { action: 'update', file, content, reason: CHANGE_REASON };
}
