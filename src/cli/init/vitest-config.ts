import { posix } from 'node:path';
import type { Node, ObjectExpression } from '@babel/types';
import { formatImport, formatLiteral } from '../../features/authoring/draft/format-source.js';
import type { Project } from '../../features/authoring/project.js';
import { detectLayout, getLineIndentation } from '../../storage/json-edit.js';
import type { InitChange, InitPresetOptions } from './init-change.js';
import { findPropertyValue, getEndOffset, getStartOffset, ScriptFile } from './script-file.js';
import type { TextInsertion } from './script-file.js';

const PLUGIN_MODULE = 'mockwright/vitest-plugin';
const CHANGE_REASON = 'the plugin, which starts a mock for each test file';

export function planVitestConfig(project: Project, presetOptions: InitPresetOptions): InitChange {
  const file = project.findConfigurationFile('vitest');
  if (file === undefined) return planNewConfig(project, presetOptions);
  const createManualChange = (cause: string): InitChange => ({
    action: 'skip',
    file,
    reason: `${cause} Import mockwright from '${PLUGIN_MODULE}', and add mockwright(${formatLiteral(presetOptions)}) to its plugins.`,
  });
  const script = ScriptFile.tryParse(project.readFile(file) ?? '');
  const object = script?.findConfiguration()?.object;
  if (!script || !object) return createManualChange('its configuration is not a plain object.');
  if (script.hasIdentifier('mockwright'))
    return createManualChange('it already uses the identifier mockwright.');
  const test = findPropertyValue(object, 'test');
  if (findPropertyValue(test, 'projects')) return createManualChange('it has projects.');
  const root = findPropertyValue(test, 'root') ?? findPropertyValue(object, 'root');
  if (root && root.type !== 'StringLiteral') return createManualChange('it computes its root.');
  const options = {
    ...presetOptions,
    root: posix.relative(root?.value ?? '.', presetOptions.root),
  };
  const insertions = createPluginInsertions(
    script,
    object,
    `mockwright(${script.formatLiteral(options)})`,
  );
  if (!insertions) return createManualChange('its plugins may come from a spread.');
  return {
    action: 'update',
    file,
    content: script.applyEdits('mockwright', PLUGIN_MODULE, insertions),
    reason: CHANGE_REASON,
  };
}

function planNewConfig(project: Project, presetOptions: InitPresetOptions): InitChange {
  const isModule = project.isModule || !project.hasFile('package.json');
  const extension = `${isModule ? '' : 'm'}${project.getTestStyle('vitest').extension}`;
  const content = [
    formatImport('import', 'mockwright', PLUGIN_MODULE),
    formatImport('import', 'defineConfig', 'vitest/config'),
    '',
    'export default defineConfig({',
    `  plugins: [mockwright(${formatLiteral(presetOptions)})],`,
    '});\n',
  ].join('\n');
  return { action: 'create', file: `vitest.config.${extension}`, content, reason: CHANGE_REASON };
}

function createPluginInsertions(
  script: ScriptFile,
  object: ObjectExpression,
  pluginCall: string,
): TextInsertion[] | undefined {
  const plugins = findPropertyValue(object, 'plugins');
  const pluginsOffset = plugins ? getStartOffset(plugins) : -1;
  const mayBeReplaced = object.properties.some(
    (property) => property.type === 'SpreadElement' && getStartOffset(property) > pluginsOffset,
  );
  if (mayBeReplaced || plugins?.type === 'ObjectMethod') return undefined;
  if (!plugins)
    return [
      createPrependInsertion(script, object, object.properties[0], `plugins: [${pluginCall}]`),
    ];
  if (plugins.type === 'ArrayExpression')
    return [createPrependInsertion(script, plugins, plugins.elements[0] ?? undefined, pluginCall)];
  const isShorthand = object.properties.some(
    (property) => getStartOffset(property) === getStartOffset(plugins),
  );
  // Vite flattens nested lists of plugins.
  return [
    [getStartOffset(plugins), `${isShorthand ? 'plugins: ' : ''}[${pluginCall}, `],
    [getEndOffset(plugins), ']'],
  ];
}

/**
 * Inserts `item` first in an array or object literal, on a separate line if `firstElement` is on
 * one.
 */
function createPrependInsertion(
  { text }: ScriptFile,
  container: Node,
  firstElement: Node | undefined,
  item: string,
): TextInsertion {
  const contentOffset = getStartOffset(container) + 1;
  const padding = container.type === 'ObjectExpression' ? ' ' : '';
  if (!firstElement) return [contentOffset, padding + item + padding];
  if (!text.slice(contentOffset, getStartOffset(firstElement)).includes('\n'))
    return [contentOffset, `${padding}${item},${padding ? '' : ' '}`];
  return [
    contentOffset,
    `${detectLayout(text).lineBreak}${getLineIndentation(text, getStartOffset(firstElement))}${item},`,
  ];
}
