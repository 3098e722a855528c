import { isAbsolute } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { isText } from '../../../support/bytes.js';
import { MockwrightError } from '../../../support/errors.js';
import { formatBytes, LIMITS } from '../../../support/limits.js';
import { maskText } from '../../../support/mask.js';
import { defineTool } from '../tool.js';
import { defineStringArgument } from './arguments.js';

export const getBodyFileTool = defineTool({
  name: 'get_body_file',
  description:
    "Reads a response body from the selected scenario's __files directory, as text. Use it when a mapping has a bodyFileName. Credentials are masked. " +
    `Contents beyond ${formatBytes(LIMITS.mcpBodyFileBytes)} are truncated, so check the field truncated before you treat them as the complete body. A binary file is not returned.`,
  effect: 'read',
  input: {
    name: defineStringArgument(
      'The bodyFileName as returned by get_mapping, such as sub/dir/body.json.',
    ),
  },
  run({ name }, { controller: { bodyFiles } }) {
    // WireMock reads "/a.json" from inside __files, so an absolute `name` is rejected only if it is not there.
    if (isAbsolute(name) && !bodyFiles.hasBodyFile(name)) {
      throw new MockwrightError(
        "An absolute path points outside the scenario's __files. Use the bodyFileName of a mapping.",
      );
    }
    const content = bodyFiles.readBodyFile(name);
    const bytes = content.length;
    if (!isText(content)) {
      const message = `This file is binary (${bytes} bytes that are not UTF-8 text), so it is not returned. Open it in the scenario's __files directory.`;
      return { name, binary: true, bytes, returnedBytes: 0, message };
    }
    // `StringDecoder` omits a multi-byte character that the truncation splits.
    const contents = new StringDecoder().write(content.subarray(0, LIMITS.mcpBodyFileBytes));
    const returnedBytes = Buffer.byteLength(contents);
    return {
      name,
      bytes,
      returnedBytes,
      truncated: returnedBytes < bytes,
      contents: maskText(contents),
    };
  },
});
