import { Option } from 'commander';
import type { Command } from 'commander';
import type { FeatureHost } from '../../control/feature-host.js';
import { loadShare } from '../../features/registry.js';
import type { CommentChange } from '../../features/share/feedback/comment-repository.js';
import type { ShareOptions } from '../../features/share/share-manager.js';
import { parseTarget } from '../../features/share/target.js';
import { PROVIDER_NAMES } from '../../features/share/tunnel/provider.js';
import type { ProviderName } from '../../features/share/tunnel/provider.js';
import { findRunningServers } from '../../storage/server-discovery.js';
import { SETTINGS } from '../../storage/settings/definitions.js';
import { resolveSettings } from '../../storage/settings/resolve.js';
import { MockwrightError } from '../../support/errors.js';
import { mkdirSync } from '../../support/file-system.js';
import { log } from '../../support/log.js';
import { escapeControlCharacters, indent } from '../../support/text.js';
import { printLine } from '../command.js';
import { SERVE_FLAGS } from '../serve/flags.js';
import { runServer } from '../serve/serve.js';

interface ShareFlags extends Record<string, string | boolean | undefined> {
  root?: string;
  provider: ProviderName;
  name?: string;
  collaboration: boolean;
}

const SERVE_OPTIONS = ['port', 'management-port', 'scenario', 'share-hosts', 'token-file'].map(
  (name) => new Option(`--${name} <${SERVE_FLAGS[name]?.valueName}>`, SERVE_FLAGS[name]?.help),
);

export function defineCommand(command: Command): void {
  command
    .description('serve the mocks, and publish a running app for comments until stopped')
    .argument('<app>', "the app's port, or its URL")
    .addOption(
      new Option('--provider <name>', 'how visitors reach it')
        .choices(PROVIDER_NAMES)
        .default('local'),
    )
    .option('--name <name>', 'the name of the share (default: its host and port)')
    .option('--no-collaboration', 'publish the app with no overlay')
    .action(runShare);
  for (const option of SERVE_OPTIONS) command.addOption(option);
}

async function runShare(target: string, flags: ShareFlags): Promise<void> {
  const { root, provider, name, collaboration } = flags;
  parseTarget(target);
  prepareRoot(root);
  const forwardedFlags = SERVE_OPTIONS.map(
    (option) => [option.name(), flags[option.attributeName()]] as const,
  );
  let publishError: unknown;
  await runServer({ ...Object.fromEntries(forwardedFlags), root, shares: provider }, (host) => {
    publishShare(host, { target, provider, name, collaboration }).catch((error: unknown) => {
      // Ctrl-C during startup is not an error.
      if (!host.isStopped) publishError = error;
      // `runServer` awaits the same `stop()` and reports its errors.
      host.stop().catch(() => {});
    });
  });
  if (publishError) throw publishError;
}

/**
 * Creates the default root, because an app with no mocks can be shared too and `mockwright mcp`
 * discovers a server by its root directory.
 */
function prepareRoot(rootFlag: string | undefined): void {
  const root = resolveSettings({ root: rootFlag }, 'standalone').root as string;
  const isDefault = rootFlag === undefined && root === SETTINGS.root.standaloneDefault;
  if (isDefault && mkdirSync(root, { recursive: true }))
    log('INFO', `Created the empty directory ${root}.`);
  if (findRunningServers(root).length === 0) return;
  log(
    'WARN',
    'Another mockwright serves this root, and comments will not include its traffic. Stop it and run this again, or start it with --shares.',
  );
}

async function publishShare(host: FeatureHost, shareOptions: ShareOptions): Promise<void> {
  const shares = loadShare().requireShares(host);
  const caller = { client: 'mockwright share', signal: new AbortController().signal };
  const { share, settled } = await shares.publish(shareOptions, caller);
  await settled;
  if (!share.visitorLink) throw new MockwrightError(share.error ?? 'The share was stopped.');
  const lines = [
    `Share  ${share.visitorLink}`,
    share.hostLink && `Host   ${share.hostLink}  for you alone`,
  ];
  printLine(lines.filter(Boolean).join('\n'));
  share.commentRepository.listeners.add(printNewComment);
}

function printNewComment({ type, comment: { author, path, text } }: CommentChange): void {
  if (type === 'comment.created')
    printLine(escapeControlCharacters(`\nComment by ${author} on ${path}\n${indent(text)}`));
}
