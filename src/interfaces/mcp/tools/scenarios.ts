import { defineTool } from '../tool.js';
import { defineStringArgument } from './arguments.js';

export const listScenariosTool = defineTool({
  name: 'list_scenarios',
  description:
    'Lists the scenarios, which are the directories of mappings that the mock can serve, and says which one is selected and served at mockUrl. ' +
    'Each shows the scenario that it extends, and its URL if it has a dedicated port.',
  effect: 'read',
  input: {},
  run(_args, { controller }) {
    const { selectedScenario, addresses } = controller.lifecycle.getStatus();
    return {
      selected: selectedScenario,
      mockUrl: addresses?.url,
      scenarios: controller.scenarios
        .listScenarios()
        .map(({ name, url, parentName, errorMessage }) => ({
          name,
          selected: name === selectedScenario,
          url,
          extends: parentName,
          problem: errorMessage,
        })),
    };
  },
});

export const selectScenarioTool = defineTool({
  name: 'select_scenario',
  description:
    'Switches the scenario that the running mock serves, which is the one that every other tool works on. ' +
    'It takes effect immediately and writes no file; switch back to undo it.',
  effect: 'write',
  input: { name: defineStringArgument('The name, as returned by list_scenarios.') },
  run({ name }, { controller }) {
    const previous = controller.lifecycle.getStatus().selectedScenario;
    controller.scenarios.selectScenario(name);
    return { selected: name, previous, landed: 'memory' };
  },
});
