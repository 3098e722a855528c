import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { startMock } from 'mockwright';
import type { Mock, MockOptions } from 'mockwright';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createTempRoot, writeFiles } from '../helpers/temp-directory.js';
import { sendRawRequest } from '../helpers/http.js';
import type { RawResponse, RawRequest } from '../helpers/http.js';
import { listBodyFiles, CASES, substituteBaseUrl, replayCase, toRawRequest } from './replay.js';
import type { ConformanceCase } from './replay.js';

export interface Transport {
  options?: MockOptions;
  /** Returns the origin to which the cases send their requests. */
  open(mock: Mock): Promise<string> | string;
  send(mock: Mock, origin: string, request: RawRequest): Promise<RawResponse>;
  /** Returns why the transport cannot send `request`, or `undefined` if it can. */
  getUnsupportedReason?(request: RawRequest): string | undefined;
  /** Returns why the transport cannot deliver the response that a step expects, if it cannot. */
  getUnsupportedResponseReason?(expected: Record<string, unknown>): string | undefined;
  close?(): void;
}

const SERVED_CASES = CASES.filter(({ name }) => !name.startsWith('admin'));

const isAdminRequest = ({ url }: RawRequest) => url.startsWith('/__admin');

/** Registers a test for each WireMock case in the current `describe` block. */
export function defineTransportTests(transport: Transport) {
  const root = createTempRoot();
  let mock: Mock;
  let origin: string;
  beforeAll(async () => {
    mock = await startMock({ root, ...transport.options });
    origin = await transport.open(mock);
  });
  afterAll(async () => {
    transport.close?.();
    await mock.stop();
  });

  function setUpCase(testCase: ConformanceCase) {
    mock.reset();
    rmSync(join(root, '__files'), { recursive: true, force: true });
    for (const { name, bytes } of listBodyFiles(testCase))
      writeFiles(root, { [`__files/${name}`]: bytes });
    // On every transport, a proxy mapping's upstream server is the mock's listening socket.
    for (const mapping of substituteBaseUrl(testCase, mock.url).mappings ?? []) mock.stub(mapping);
  }

  const getSkipReason = ({ steps }: ConformanceCase) =>
    steps
      .filter(({ request }) => !isAdminRequest(request))
      .map(
        ({ request, expect: expected = {} }) =>
          transport.getUnsupportedReason?.(toRawRequest(request)) ??
          transport.getUnsupportedResponseReason?.(expected),
      )
      .find(Boolean);

  test.for(SERVED_CASES.map((testCase) => [testCase.name, testCase] as const))(
    '%s',
    async ([, testCase], context) => {
      const reason = getSkipReason(testCase);
      if (reason) context.skip(reason);
      setUpCase(testCase);
      // Admin requests only set up and inspect the case, and the admin API is available only on the
      // socket.
      await replayCase(substituteBaseUrl(testCase, origin), (request) =>
        isAdminRequest(request)
          ? sendRawRequest(mock.url, request)
          : transport.send(mock, origin, request),
      );
    },
  );

  test('skips fewer than 10% of the cases', () => {
    expect(SERVED_CASES.filter(getSkipReason).length).toBeLessThan(SERVED_CASES.length / 10);
  });
}
