import { getFormFields } from '../../core/match/form-fields.js';
import type { MockRequest } from '../../core/match/mock-request.js';
import { MockwrightError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { getMediaTypeEssence } from '../../support/media-types.js';
import { RequestRejection } from './api-model.js';
import { isItemObject, mayContainLongInteger, parseItemJson } from './json-values.js';
import type { ResourceItem } from './types.js';

export interface RequestBody {
  fields: ResourceItem;
  /** What a `null` in `fields` does in an update. */
  nullHandling: 'assign' | 'remove';
}

type FormNode = Map<string, FormNode | string | null>;

/** Parses a JSON or form body. In a form that updates an item, an empty value unsets the field. */
export function parseRequestBody(request: MockRequest, isUpdate: boolean): RequestBody {
  const { body } = request;
  const mediaType = getMediaTypeEssence(request.contentType);
  if (!body) return { fields: {}, nullHandling: 'assign' };
  if (mediaType === 'application/json-patch+json') {
    throw new MockwrightError(
      'A resource cannot apply a JSON Patch (application/json-patch+json). Add a stub for this route.',
      'unsupported',
    );
  }
  // `curl -d '{…}'` sends JSON with the media type of a form.
  const isForm =
    mediaType === 'multipart/form-data' ||
    (mediaType === 'application/x-www-form-urlencoded' && !body.text.startsWith('{'));
  if (isForm) return { fields: nestFormFields(request, isUpdate), nullHandling: 'remove' };
  const { json, text } = body;
  // The matchers accept comments and single quotes, but an API does not.
  if (!('source' in json) || json.source !== text || !isItemObject(json.value))
    throw new RequestRejection('The request body must be a JSON object or a form.', 400);
  return {
    fields: mayContainLongInteger(text) ? (parseItemJson(text) as ResourceItem) : json.value,
    nullHandling: mediaType === 'application/merge-patch+json' ? 'remove' : 'assign',
  };
}

/** Nests `a[b]=1`, `a[]=1`, `a[0][b]=1` and repeated names, as qs, Rails and Stripe encode them. */
function nestFormFields(request: MockRequest, isUpdate: boolean): ResourceItem {
  const root: FormNode = new Map();
  for (const [name, texts] of getFormFields(request)) {
    const [, firstKey = name, brackets] = /^([^[]+)\[(.*)\]$/s.exec(name) ?? [];
    const keys = [firstKey, ...(brackets?.split('][') ?? [])];
    if (keys.length > LIMITS.nestingDepth)
      throw new RequestRejection(
        `A form field may nest ${LIMITS.nestingDepth} levels at most.`,
        400,
      );
    if (texts.length > 1 && !keys.includes('')) keys.push('');
    for (const [index, text] of texts.entries()) {
      const path = keys.map((key, depth) => (key === '' && depth > 0 ? String(index) : key));
      const parent = path.slice(0, -1).reduce(getOrCreateChild, root);
      parent.set(path.at(-1) as string, text === '' && isUpdate ? null : text);
    }
  }
  return Object.fromEntries([...root].map(([key, node]) => [key, toFormValue(node)]));
}

function getOrCreateChild(parent: FormNode, key: string): FormNode {
  const existing = parent.get(key);
  if (existing instanceof Map) return existing;
  const child: FormNode = new Map();
  parent.set(key, child);
  return child;
}

function toFormValue(node: FormNode | string | null): unknown {
  if (!(node instanceof Map)) return node;
  const entries = [...node].map(([key, child]) => [key, toFormValue(child)] as const);
  const isArray = entries.every(([key], index) => key === String(index));
  return isArray ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}
