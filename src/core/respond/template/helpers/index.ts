import type { TemplateHelper, TemplateHelpers } from '../helper-call.js';
import { BLOCK_HELPERS } from './blocks.js';
import { DATE_HELPERS } from './dates.js';
import { ENCODING_HELPERS } from './encoding.js';
import { FORMAT_HELPERS } from './formats.js';
import { JSON_PATH_HELPERS } from './json-path.js';
import { JSON_SORT_HELPERS } from './json-sort.js';
import { JSON_HELPERS } from './json.js';
import { LIST_HELPERS } from './lists.js';
import { LOGIC_HELPERS } from './logic.js';
import { MATH_HELPERS } from './math.js';
import { RANDOM_HELPERS } from './random.js';
import { REGEX_HELPERS } from './regex.js';
import { SYSTEM_HELPERS } from './system.js';
import { TEXT_HELPERS } from './text.js';
import { TRAFFIC_PARROT_FUNCTIONS, TRAFFIC_PARROT_GENERATORS } from './traffic-parrot.js';
import { XML_HELPERS } from './xml.js';

const HELPERS: TemplateHelpers = {
  ...BLOCK_HELPERS,
  ...ENCODING_HELPERS,
  ...LIST_HELPERS,
  ...LOGIC_HELPERS,
  ...RANDOM_HELPERS,
  ...TEXT_HELPERS,
  ...JSON_PATH_HELPERS,
  ...JSON_HELPERS,
  ...XML_HELPERS,
  ...DATE_HELPERS,
  ...REGEX_HELPERS,
  ...SYSTEM_HELPERS,
  ...MATH_HELPERS,
  ...FORMAT_HELPERS,
  ...JSON_SORT_HELPERS,
  ...TRAFFIC_PARROT_GENERATORS,
  ...TRAFFIC_PARROT_FUNCTIONS,
};

export function findHelper(name: string): TemplateHelper | undefined {
  return Object.hasOwn(HELPERS, name) ? HELPERS[name] : undefined;
}

/**
 * Whether a tag with only `name`, such as `{{name}}`, calls a helper. A WireMock template may use a
 * Traffic Parrot helper's name for a value, such as `times`, so those never shadow a value.
 */
export function getBareNameRule(name: string): 'helper' | 'value' | 'value, or else helper' {
  if (!findHelper(name) || Object.hasOwn(TRAFFIC_PARROT_FUNCTIONS, name)) return 'value';
  return Object.hasOwn(TRAFFIC_PARROT_GENERATORS, name) ? 'value, or else helper' : 'helper';
}

export function listHelperNames(): Iterable<string> {
  return Object.keys(HELPERS);
}
