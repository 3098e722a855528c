import type { Command } from 'commander';
import { createFeatureHost } from '../../control/create-mock.js';
import { createTextResponse } from '../../core/respond/response.js';
import { DirectoryCaptureSink } from '../../features/record/directory-capture-sink.js';
import { parseTargetUrl, Recorder } from '../../features/record/recorder.js';
import { RecordingWriter } from '../../features/record/recording-writer.js';
import { formatRecordingSummary } from '../../features/record/summary.js';
import { withAdminRoute } from '../../interfaces/management-routes.js';
import { resolveSettings } from '../../storage/settings/resolve.js';
import { MockwrightError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { log } from '../../support/log.js';
import { startListener } from '../../transports/http/listener.js';
import { createMockListener } from '../../transports/http/mock-listener.js';
import { sendResponse } from '../../transports/http/send-response.js';
import { printJson, printLine, waitForStopSignal } from '../command.js';
import { addRecordingFlags, resolveTargetDirectory, toRecordingRules } from '../recording-flags.js';
import type { RecordingFlags } from '../recording-flags.js';

interface RecordFlags extends RecordingFlags {
  target: string;
  port?: number;
  timeout?: number;
}

const NO_ADMIN_API_RESPONSE = createTextResponse(
  404,
  'mockwright record has no admin API. Use mockwright serve.',
);

export function defineCommand(command: Command): void {
  addRecordingFlags(command)
    .description('proxy to a real API and save the traffic, until Ctrl-C')
    .requiredOption('--target <url>', 'the base URL of the real API')
    .option('--port <port>', "the proxy's port (default: 8081, or the next free one)", Number)
    .option(
      '--timeout <ms>',
      'how long the target may take to respond (default: 60000)',
      parseTimeout,
    )
    .action(runRecord);
}

function parseTimeout(text: string): number {
  if (Number(text) >= 1 && Number(text) <= LIMITS.upstreamMilliseconds) return Number(text);
  throw new MockwrightError(
    `--timeout must be from 1 to ${LIMITS.upstreamMilliseconds} milliseconds, but is "${text}".`,
  );
}

async function runRecord(flags: RecordFlags): Promise<void> {
  const target = parseTargetUrl(flags.target, '--target');
  const directory = resolveTargetDirectory(flags);
  const captureSink = new DirectoryCaptureSink(
    new RecordingWriter(directory, flags.dryRun),
    toRecordingRules(flags),
  );
  const recorder = new Recorder(target, flags.timeout);
  const settings = resolveSettings({ root: flags.root, port: flags.port }, 'standalone');
  // With `root: undefined` there are no mappings, so every request reaches the target.
  const host = createFeatureHost({
    ...settings,
    root: undefined,
    scenario: 'default',
    journalLimit: 0,
  });
  host.setFallbackResponder((context) => recorder.forward(context, captureSink));
  host.events.on('failure', (_kind, message) => log('ERROR', message));
  const listener = await startListener(
    withAdminRoute(createMockListener(host, { batchResponses: true }), (_request, response) =>
      sendResponse(response, NO_ADMIN_API_RESPONSE),
    ),
    { host: settings.host, port: settings.port, portSettingName: '--port' },
  );
  const stopSignal = waitForStopSignal();
  host.onStop(() => listener.close());
  const startupMessage = `Proxy  ${listener.url}\nSend the app's requests there. Responses are saved in ${directory.label}; Ctrl-C stops.`;
  if (flags.json) log('INFO', startupMessage);
  else printLine(startupMessage);
  await stopSignal;
  await host.stop();
  const summary = captureSink.finish();
  if (flags.json) printJson({ dryRun: flags.dryRun === true, ...summary });
  else printLine(formatRecordingSummary(summary, flags.dryRun));
}
