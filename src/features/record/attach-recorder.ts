import * as v from 'valibot';
import type { FeatureHost } from '../../control/feature-host.js';
import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import type { RecordOption } from '../../storage/settings/record-option.js';
import { assertOption } from '../../storage/settings/resolve.js';
import { isCi } from '../../support/ci.js';
import { MockwrightError } from '../../support/errors.js';
import { LIMITS } from '../../support/limits.js';
import { log } from '../../support/log.js';
import {
  createMustBeMessage,
  createStrictObjectSchema,
  rejectArrays,
} from '../../support/validation.js';
import { DirectoryCaptureSink } from './directory-capture-sink.js';
import { parseTargetUrl, Recorder } from './recorder.js';
import { RecordingWriter } from './recording-writer.js';
import { formatRecordingSummary } from './summary.js';

const nameListSchema = v.optional(v.array(v.string()));
const redactRuleSchema = v.custom(
  (value) =>
    typeof value === 'string' || Object.prototype.toString.call(value) === '[object RegExp]',
  createMustBeMessage('a name or a regular expression'),
);
const timeoutRangeMessage = createMustBeMessage(
  `from 1 to ${LIMITS.upstreamMilliseconds} milliseconds`,
);
const recordOptionSchema = rejectArrays(
  createStrictObjectSchema({
    target: v.string(),
    allowInCI: v.optional(v.boolean()),
    timeout: v.optional(
      v.pipe(
        v.number(),
        v.minValue(1, timeoutRangeMessage),
        v.maxValue(LIMITS.upstreamMilliseconds, timeoutRangeMessage),
      ),
    ),
    redact: v.optional(v.array(redactRuleSchema)),
    keep: nameListSchema,
    matchHeaders: nameListSchema,
  }),
);

/** Forwards unmatched requests to `record.target`, and saves each in the request's scenario. */
export function attachRecorder(host: FeatureHost): void {
  const option = readRecordOption(host);
  const recorder = new Recorder(
    parseTargetUrl(option.target, 'The option "record.target"'),
    option.timeout,
  );
  const sinks = new Map<ScenarioDirectory, DirectoryCaptureSink>();
  host.setFallbackResponder((context) => {
    const directory = host.scenarios.get(context.scenarioName as string)
      .directory as ScenarioDirectory;
    const sink = sinks.getOrInsertComputed(
      directory,
      () => new DirectoryCaptureSink(new RecordingWriter(directory), option),
    );
    return recorder.forward(context, sink);
  });
  host.events.on('reset', () => sinks.forEach((sink) => sink.startTest()));
  host.onStop(() => {
    for (const sink of sinks.values()) log('INFO', formatRecordingSummary(sink.finish()));
  });
}

function readRecordOption({ settings, workspace }: FeatureHost): RecordOption {
  assertOption('record', recordOptionSchema, settings.record);
  const option = settings.record as RecordOption;
  if (isCi() && !option.allowInCI) {
    throw new MockwrightError(
      'The option "record" is rejected because the environment variable CI is set, or that of a CI system: a missing mapping would call the real API and not fail the test. Record on your own machine and commit the files, or set record.allowInCI to true.',
    );
  }
  if (workspace) return option;
  throw new MockwrightError(
    'The option "record" requires an output directory. Set the option "root".',
  );
}
