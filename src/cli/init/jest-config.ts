import { posix } from 'node:path';
import { formatImport, formatLiteral } from '../../features/authoring/draft/format-source.js';
import { JEST_PRESET_FILE } from '../../features/authoring/project.js';
import type { Project } from '../../features/authoring/project.js';
import { isRecord } from '../../support/objects.js';
import type { InitChange, InitPresetOptions } from './init-change.js';
import { parseJsonObject, setJsonValue } from './json-file.js';
import { findPropertyValue, getEndOffset, getStartOffset, ScriptFile } from './script-file.js';

const PRESET_MODULE = 'mockwright/jest-preset';
const CHANGE_REASON = 'the preset, which starts a mock for each test file';

export function planJestConfig(project: Project, presetOptions: InitPresetOptions): InitChange[] {
  const file = project.findConfigurationFile('jest');
  if (file === undefined) {
    const baseConfigSource = project.dependencies.includes('ts-jest')
      ? formatLiteral({ preset: 'ts-jest' })
      : undefined;
    const name = project.isModule ? 'jest.config.cjs' : 'jest.config.js';
    return [
      {
        action: 'create',
        file: name,
        content: createConfigSource(presetOptions, baseConfigSource),
        reason: CHANGE_REASON,
      },
    ];
  }
  return file.endsWith('.json')
    ? planPresetModule(project, file, presetOptions)
    : [planConfigWrapping(project, file, presetOptions)];
}

function createConfigSource(
  presetOptions: InitPresetOptions,
  baseConfigSource: string | undefined,
): string {
  const args = [formatLiteral(presetOptions), ...(baseConfigSource ? [baseConfigSource] : [])].join(
    ', ',
  );
  return `${formatImport('require', 'withMockwright', PRESET_MODULE)}\n\nmodule.exports = withMockwright(${args});\n`;
}

function createManualChange(
  file: string,
  presetOptions: InitPresetOptions,
  cause: string,
): InitChange {
  const reason = `${cause} In JavaScript, wrap the configuration of each project in withMockwright(${formatLiteral(presetOptions)}, config) from '${PRESET_MODULE}'.`;
  return { action: 'skip', file, reason };
}

function planConfigWrapping(
  project: Project,
  file: string,
  presetOptions: InitPresetOptions,
): InitChange {
  const script = ScriptFile.tryParse(project.readFile(file) ?? '');
  const { object, expression } = script?.findConfiguration() ?? {};
  if (!script || !expression)
    return createManualChange(file, presetOptions, 'its configuration is not a plain object.');
  if (script.hasIdentifier('withMockwright'))
    return createManualChange(
      file,
      presetOptions,
      'it already uses the identifier withMockwright.',
    );
  if (findPropertyValue(object, 'projects'))
    return createManualChange(file, presetOptions, 'it has projects.');
  const options = {
    ...presetOptions,
    root: posix.relative(posix.dirname(file), presetOptions.root),
  };
  const content = script.applyEdits('withMockwright', PRESET_MODULE, [
    [getStartOffset(expression), `withMockwright(${script.formatLiteral(options)}, `],
    [getEndOffset(expression), ')'],
  ]);
  return { action: 'update', file, content, reason: CHANGE_REASON };
}

/**
 * A JSON configuration cannot call `withMockwright`, and Jest rejects a second configuration file.
 * So this creates a module and sets it as the `preset`.
 */
function planPresetModule(
  project: Project,
  file: string,
  presetOptions: InitPresetOptions,
): InitChange[] {
  const text = project.readFile(file) ?? '';
  const path = file === 'package.json' ? ['jest'] : [];
  const document = parseJsonObject(text, file);
  const config = file === 'package.json' ? document['jest'] : document;
  if (!isRecord(config) || config['projects'])
    return [createManualChange(file, presetOptions, 'it has projects, or refers to another file.')];
  if (project.hasFile(JEST_PRESET_FILE) || project.testScript?.includes('react-scripts'))
    return [createManualChange(file, presetOptions, 'it cannot take another preset.')];
  const { preset, rootDir } = config;
  const rootDirectory = posix.join(
    posix.dirname(file),
    typeof rootDir === 'string' ? rootDir : '.',
  );
  const baseConfigSource =
    typeof preset === 'string'
      ? `require(${formatLiteral(toPresetModuleSpecifier(preset, rootDirectory))})`
      : undefined;
  const presetPath = toRelativeSpecifier(posix.relative(rootDirectory, JEST_PRESET_FILE));
  return [
    {
      action: 'create',
      file: JEST_PRESET_FILE,
      content: createConfigSource(presetOptions, baseConfigSource),
      reason: CHANGE_REASON,
    },
    {
      action: 'update',
      file,
      content: setJsonValue(text, [...path, 'preset'], presetPath),
      reason: `sets that file as the preset${baseConfigSource ? `, which extends ${String(preset)}` : ''}`,
    },
  ];
}

/** In Jest, `preset` is a path relative to `rootDir`, or a package with a `jest-preset` file. */
function toPresetModuleSpecifier(preset: string, rootDirectory: string): string {
  const path = preset.replace(/^<rootDir>/, '.');
  return path.startsWith('.')
    ? toRelativeSpecifier(posix.join(rootDirectory, path))
    : `${path}/jest-preset`;
}

function toRelativeSpecifier(path: string): string {
  return path.startsWith('../') ? path : `./${path}`;
}
