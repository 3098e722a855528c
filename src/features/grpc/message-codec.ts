import { Reader } from 'protobufjs';
import type { Message, Type } from 'protobufjs';
import { fromJson, toJson } from 'protobufjs/ext/protojson.js';
import { getErrorMessage } from '../../support/errors.js';
import { maskText } from '../../support/mask.js';
import { FieldError } from '../../support/validation.js';
import type { FieldPath } from '../../support/validation.js';
import { normalizeMessage } from './message-json.js';

/** Returns the shortest decimal that is the same 32-bit float: 0.1, and not 0.10000000149011612. */
function shortenFloat(value: number): number {
  for (let precision = 6; precision < 10; precision++) {
    const candidate = Number(value.toPrecision(precision));
    if (Math.fround(candidate) === value) return candidate;
  }
  return value;
}

// The library widens a float, so a stub for `0.1` would not match. This copy of it is the bundle's.
// oxlint-disable-next-line typescript/unbound-method
const { float: readFloat, floats: readFloats } = Reader.prototype;
Reader.prototype.float = function (this: Reader): number {
  return shortenFloat(readFloat.call(this));
};
Reader.prototype.floats = function (this: Reader, array: number[] = []): number[] {
  for (const value of readFloats.call(this)) array.push(shortenFloat(value));
  return array;
};

/** Like `JSON.parse`, but an integer that a `number` cannot represent becomes a `bigint`. */
export function parseMessageJson(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' &&
    !Number.isSafeInteger(value) &&
    /^-?\d+$/.test(`${context?.source}`)
      ? BigInt(context?.source as string)
      : value,
  );
}

/** Throws a `FieldError` below `path` if `json` is not a valid `type`. */
export function createMessage(type: Type, json: unknown, path: FieldPath = []): Message {
  try {
    return fromJson(type, json);
  } catch {
    // The slower conversion accepts more, and locates an error.
    const normalized = normalizeMessage(type, json, path);
    try {
      return fromJson(type, normalized);
    } catch (error) {
      throw new FieldError(path, `is invalid: ${maskText(getErrorMessage(error))}.`);
    }
  }
}

/** Returns the canonical JSON text of a message from the wire. */
export function decodeMessage(type: Type, bytes: Buffer, isJson: boolean): string {
  const message = isJson
    ? createMessage(type, parseMessageJson(bytes.toString() || '{}'))
    : type.decode(bytes);
  return JSON.stringify(toJson(type, message));
}

export function encodeMessage(type: Type, json: unknown, isJson: boolean): Buffer {
  const message = createMessage(type, json);
  if (isJson) return Buffer.from(JSON.stringify(toJson(type, message)));
  const bytes = type.encode(message).finish();
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
