import * as v from 'valibot';
import { START_STATE } from '../../core/mapping/defaults.js';
import { createStrictObjectSchema } from '../../support/validation.js';
import type { AdminRoute } from './admin-route.js';
import { parseBody } from './input.js';
import { EMPTY_JSON_RESPONSE } from './responses.js';
import { serializeMapping } from './serializers.js';

const stateSchema = createStrictObjectSchema({ state: v.string() });

/** WireMock's "scenarios" are our state machines. */
export const stateRoutes: readonly AdminRoute[] = [
  {
    route: 'GET /scenarios',
    handle({ controller }) {
      const scenarios = controller.scenarios.getStateMachines().map(({ mappings, ...machine }) => ({
        id: machine.name,
        ...machine,
        mappings: mappings.map(serializeMapping),
      }));
      return { json: { scenarios } };
    },
  },
  {
    route: 'POST /scenarios/reset',
    handle(request) {
      request.controller.scenarios.resetMachineStates();
      return EMPTY_JSON_RESPONSE;
    },
  },
  {
    route: 'PUT /scenarios/{name}/state',
    handle(request) {
      const state =
        request.body.length === 0
          ? START_STATE
          : parseBody<{ state: string }>(request, stateSchema).state;
      request.controller.scenarios.setState(request.params['name'] as string, state);
      return EMPTY_JSON_RESPONSE;
    },
  },
];
