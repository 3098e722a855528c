import { normalizeBodyFileName } from '../../core/mapping/response-body.js';
import { describeFileError } from '../../storage/files.js';
import { MockwrightError } from '../../support/errors.js';
import type { AdminRequest, AdminResponse, AdminRoute } from './admin-route.js';

function getBodyFileName({ params }: AdminRequest): string {
  const name = normalizeBodyFileName(params['**'] as string);
  if (!/^\.\.?(\/|$)|\0/.test(name)) return name;
  throw new MockwrightError(
    `${JSON.stringify(params['**'])} does not name a file inside __files. Use a path inside that directory.`,
  );
}

/** Deletes the file if `bytes` is `undefined`. */
function writeBodyFile(request: AdminRequest, bytes: Buffer | undefined): AdminResponse {
  request.controller.bodyFiles.writeBodyFile(getBodyFileName(request), bytes);
  return {};
}

/** Reports a system error, such as `ENAMETOOLONG` or `EACCES`, as a client error (422). */
function withFileErrors(
  handleRequest: (request: AdminRequest) => AdminResponse,
): AdminRoute['handle'] {
  return (request) => {
    try {
      return handleRequest(request);
    } catch (error) {
      if (!(error as NodeJS.ErrnoException).syscall) throw error;
      throw new MockwrightError(`The body file cannot be used: ${describeFileError(error)}.`);
    }
  };
}

export const fileRoutes: readonly AdminRoute[] = [
  {
    route: 'GET /files',
    handle: withFileErrors(({ controller }) => ({ json: controller.bodyFiles.listBodyFiles() })),
  },
  {
    route: 'GET /files/**',
    handle: withFileErrors((request) => ({
      bytes: request.controller.bodyFiles.readBodyFile(getBodyFileName(request)),
    })),
  },
  {
    route: 'PUT /files/**',
    handle: withFileErrors((request) => writeBodyFile(request, request.body)),
  },
  {
    route: 'DELETE /files/**',
    handle: withFileErrors((request) => writeBodyFile(request, undefined)),
  },
];
