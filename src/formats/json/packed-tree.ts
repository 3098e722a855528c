// A serialization of parsed JSON or YAML from which one part can be read without the rest. A part
// is the JSON text of `[value, links]`, and `value` has a placeholder at the path of each link.

type ByteRange = [start: number, end: number];
/** A string `target` is a number that JSON cannot represent, such as `Infinity`. */
type Link = [path: string[], target: ByteRange | string, isLazy: boolean];
type Container = Record<string, unknown>;

/** The range of the root part, as two 32-bit integers. */
const HEADER_BYTES = 8;

/**
 * Serializes `root`. The objects at the paths that `isLazyPath` accepts are parsed on first access.
 * An object that occurs twice, as with a YAML alias, keeps its identity. Throws for a value with a
 * symbol key.
 */
export function packTree(root: object, isLazyPath: (path: readonly string[]) => boolean): Buffer {
  const sharedObjects = findSharedObjects(root);
  const rangesByObject = new Map<object, ByteRange>();
  const parts: string[] = [];
  const path: string[] = [];
  let offset = HEADER_BYTES;

  const writePart = (object: object): ByteRange => {
    const links: Link[] = [];
    const text = JSON.stringify([replaceLinkedValues(object, path.length, links), links]);
    parts.push(text);
    return [offset, (offset += Buffer.byteLength(text))];
  };

  /** Returns `object`, or a copy if it contains a link. */
  const replaceLinkedValues = (object: object, partDepth: number, links: Link[]): object => {
    let copy: Container | undefined;
    for (const key of Object.keys(object)) {
      const value = (object as Container)[key];
      path.push(key);
      const replacement = replaceValue(value, partDepth, links);
      path.pop();
      if (Object.is(replacement, value)) continue;
      copy ??= (Array.isArray(object) ? [...(object as unknown[])] : { ...object }) as Container;
      copy[key] = replacement;
    }
    return copy ?? object;
  };

  const replaceValue = (value: unknown, partDepth: number, links: Link[]): unknown => {
    if (typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0))) {
      links.push([path.slice(partDepth), value === 0 ? '-0' : String(value), false]);
      return null;
    }
    if (typeof value !== 'object' || value === null) return value;
    const isLazy = isLazyPath(path);
    if (!isLazy && !sharedObjects.has(value)) return replaceLinkedValues(value, partDepth, links);
    const range = rangesByObject.getOrInsertComputed(value, writePart);
    links.push([path.slice(partDepth), range, isLazy]);
    return null;
  };

  const [start, end] = writePart(root);
  const bytes = Buffer.allocUnsafe(offset);
  bytes.writeUInt32LE(start, 0);
  bytes.writeUInt32LE(end, 4);
  bytes.write(parts.join(''), HEADER_BYTES);
  return bytes;
}

/** Returns the `root` that `packTree` serialized to `bytes`. A lazy property is a getter. */
export function unpackTree(bytes: Buffer): unknown {
  const valuesByOffset = new Map<number, unknown>();

  const readTarget = (target: Link[1]): unknown =>
    typeof target === 'string'
      ? Number(target)
      : valuesByOffset.getOrInsertComputed(target[0], () => readPart(target));

  const readPart = ([start, end]: ByteRange): unknown => {
    const [value, links] = JSON.parse(bytes.toString('utf8', start, end)) as [Container, Link[]];
    for (const [path, target, isLazy] of links) {
      const key = path.pop() as string;
      const parent = path.reduce((container, name) => container[name] as Container, value);
      Object.defineProperty(
        parent,
        key,
        isLazy ? { get: () => readTarget(target) } : { value: readTarget(target) },
      );
    }
    return value;
  };

  return readPart([bytes.readUInt32LE(0), bytes.readUInt32LE(4)]);
}

function findSharedObjects(root: object): Set<object> {
  const visitedObjects = new Set<object>([root]);
  const sharedObjects = new Set<object>();
  for (const object of visitedObjects) {
    if (Object.getOwnPropertySymbols(object).length > 0)
      throw new TypeError('packTree cannot serialize an object with a symbol key.');
    for (const value of Object.values(object) as unknown[]) {
      if (typeof value === 'object' && value !== null)
        (visitedObjects.has(value) ? sharedObjects : visitedObjects).add(value);
    }
  }
  return sharedObjects;
}
