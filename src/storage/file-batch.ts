import { closeSync, openSync, readSync } from '../support/file-system.js';

const INITIAL_BYTES_PER_FILE = 1024;

/** The content of many small files in one buffer, which is faster than a `readFileSync` for each. */
export class FileBatch {
  readonly bytes: Buffer;
  /** The offset in `bytes` at which each file ends. */
  readonly endOffsets: number[] = [];

  /** Throws the system error of the first file that cannot be read. */
  constructor(directory: string, names: readonly string[]) {
    let buffer = Buffer.allocUnsafeSlow(names.length * INITIAL_BYTES_PER_FILE);
    let offset = 0;
    for (const name of names) {
      const descriptor = openSync(`${directory}/${name}`, 'r');
      try {
        for (let byteCount = -1; byteCount !== 0; offset += byteCount) {
          if (offset === buffer.length) buffer = Buffer.concat([buffer], buffer.length * 4);
          byteCount = readSync(descriptor, buffer, offset, buffer.length - offset, null);
        }
      } finally {
        closeSync(descriptor);
      }
      this.endOffsets.push(offset);
    }
    this.bytes = buffer.subarray(0, offset);
  }

  getFileBytes(index: number): Buffer {
    return this.bytes.subarray(this.endOffsets[index - 1] ?? 0, this.endOffsets[index]);
  }
}
