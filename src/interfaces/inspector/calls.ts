import * as v from 'valibot';
import type { MockController } from '../../control/controller.js';
import { START_STATE } from '../../core/mapping/defaults.js';
import { formatJson } from '../../features/record/json-field.js';
import { describeRoute } from '../../formats/wiremock/describe-route.js';
import { LIMITS } from '../../support/limits.js';
import { maskAndTruncate } from '../../support/mask.js';
import type { MaybePromise } from '../../support/promises.js';
import { resetMock } from '../admin/system.js';
import { draftMapping, openMapping, previewMapping, saveMapping } from './mapping-editor.js';
import type { CallInput, CallName, CallOutput, OpenedTest } from './protocol.js';

export interface CallContext {
  controller: MockController;
  canEdit: boolean;
}

export interface CallDefinition<Name extends CallName> {
  /** `write` needs the edit role. */
  effect: 'read' | 'write';
  input: v.GenericSchema<unknown, CallInput<Name>>;
  run(input: CallInput<Name>, context: CallContext): MaybePromise<CallOutput<Name>>;
}

const emptySchema = v.object({});
const idSchema = v.object({ id: v.string() });
const mappingEditSchema = v.object({
  target: v.object({
    scenario: v.string(),
    existing: v.optional(v.object({ id: v.string(), version: v.string() })),
  }),
  text: v.string(),
  entryId: v.optional(v.string()),
});

export const CALLS: { [Name in CallName]: CallDefinition<Name> } = {
  getOverview: {
    effect: 'read',
    input: emptySchema,
    run(_input, { controller, canEdit }) {
      const { addresses, selectedScenario } = controller.lifecycle.getStatus();
      return {
        url: addresses?.url,
        canEdit,
        isJournalEnabled: controller.journal.getJournalStatus().isEnabled,
        selectedScenario,
        scenarios: controller.scenarios.listScenarios(),
      };
    },
  },
  listTraffic: {
    effect: 'read',
    input: v.object({ after: v.optional(v.object({ feedId: v.string(), revision: v.number() })) }),
    run: ({ after }, { controller }) => controller.inspection.listTrafficChanges(after),
  },
  getEntry: {
    effect: 'read',
    input: idSchema,
    run: ({ id }, { controller }) => controller.inspection.getEntryDetails(id),
  },
  getSnippet: {
    effect: 'read',
    input: v.object({ id: v.string(), kind: v.picklist(['curl', 'stub']) }),
    run: ({ id, kind }, { controller: { inspection } }) =>
      kind === 'curl' ? inspection.createCurlSnippet(id) : inspection.createStubSnippet(id),
  },
  replayRequest: {
    effect: 'write',
    input: idSchema,
    run: async ({ id }, { controller }) => ({ id: await controller.inspection.replayRequest(id) }),
  },
  listMappings: {
    effect: 'read',
    input: v.object({ search: v.string() }),
    async run({ search }, { controller }) {
      const { totalCount, mappings } = controller.mappings.listMappings(
        { search },
        { limit: LIMITS.inspectorMappings },
      );
      const { maskTexts } = controller.inspection;
      const routes = await maskTexts(mappings.map(({ mapping }) => describeRoute(mapping.request)));
      const names = await maskTexts(mappings.map(({ mapping }) => mapping.name ?? ''));
      return {
        totalCount,
        mappings: mappings.map(
          ({ id, mapping: { response }, sourceLabel, inheritedFrom }, index) => ({
            id,
            name: names[index] || undefined,
            route: routes[index] as string,
            outcome:
              response.fault ?? (response.proxyBaseUrl ? 'proxy' : `${response.status ?? 200}`),
            source: sourceLabel,
            inheritedFrom,
          }),
        ),
      };
    },
  },
  openMapping: {
    effect: 'read',
    input: v.object({ id: v.string(), scenario: v.string() }),
    run: ({ id, scenario }, { controller }) => openMapping(controller, id, scenario),
  },
  draftMapping: {
    effect: 'read',
    input: v.object({ entryId: v.string() }),
    run: ({ entryId }, { controller }) => draftMapping(controller, entryId),
  },
  previewMapping: {
    // A preview compares a pattern with the real request, so it can test guesses of a secret.
    effect: 'write',
    input: mappingEditSchema,
    run: (edit, { controller }) => previewMapping(controller, edit),
  },
  saveMapping: {
    effect: 'write',
    input: mappingEditSchema,
    run: (edit, { controller }) => ({ file: saveMapping(controller, edit).file }),
  },
  getState: {
    effect: 'read',
    input: emptySchema,
    run: (_input, { controller }) => ({
      machines: controller.scenarios.getStateMachines().map(({ name, state, possibleStates }) => ({
        name,
        state,
        states: [...new Set([START_STATE, ...possibleStates.toReversed(), state])],
      })),
      resources: controller.resources.listResources(),
    }),
  },
  listResourceItems: {
    effect: 'read',
    input: v.object({ path: v.string(), page: v.pipe(v.number(), v.integer(), v.minValue(0)) }),
    async run({ path, page }, { controller }) {
      const limit = LIMITS.inspectorResourceItems;
      const items = controller.resources
        .listItems(path, { offset: page * limit, limit })
        .map((item) => maskAndTruncate(JSON.stringify(item), LIMITS.savedBodyBytes));
      return {
        items: (await controller.inspection.maskTexts(items)).map(formatJson),
        pageSize: limit,
      };
    },
  },
  setState: {
    effect: 'write',
    input: v.object({ machine: v.string(), state: v.string() }),
    run({ machine, state }, { controller }) {
      controller.scenarios.setState(machine, state);
      return {};
    },
  },
  selectScenario: {
    effect: 'write',
    input: v.object({ name: v.string() }),
    run({ name }, { controller }) {
      controller.scenarios.selectScenario(name);
      return {};
    },
  },
  resetMock: {
    effect: 'write',
    input: emptySchema,
    run: (_input, context) => resetMock(context),
  },
  listFailedTests: {
    effect: 'read',
    input: emptySchema,
    run: (_input, { controller }) =>
      controller.authoring.listFailedTests(
        undefined,
        LIMITS.savedFailures,
      ) as CallOutput<'listFailedTests'>,
  },
  openFailedTest: {
    effect: 'write',
    input: idSchema,
    run({ id }, { controller }) {
      const { name, file, errors, warnings } = controller.authoring.loadFailedTest(
        id,
      ) as OpenedTest;
      return { name, file, errors, warnings };
    },
  },
};
