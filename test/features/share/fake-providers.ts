import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTempDirectory, writeFiles } from '../../helpers/temp-directory.js';

export const SLEEP_COMMAND = 'exec /bin/sleep 120';

const formatCloudflaredLog = (message: string) =>
  `echo '{"level":"info","message":"${message}"}' >&2`;

/** Shell scripts that print each program's documented output for a successful start. */
export const SUCCESS_SCRIPTS = {
  cloudflared: `
    ${formatCloudflaredLog('Requesting new quick Tunnel on trycloudflare.com...')}
    ${formatCloudflaredLog('|  https://calm-otter.trycloudflare.com  |')}
    ${formatCloudflaredLog('Registered tunnel connection')}
    ${SLEEP_COMMAND}`,
  tailscale: String.raw`
    [ "$1" = status ] && echo '{ "BackendState": "Running" }' && exit
    [ "$3" = --https=443 ] || port=:8443
    printf 'Available on the internet:\n\nhttps://box.tail1.ts.net%s/\n|-- proxy %s\n' "$port" "$4"
    ${SLEEP_COMMAND}`,
  ngrok: `
    echo '{"lvl":"info","msg":"starting web service","addr":"127.0.0.1:4040"}'
    echo '{"lvl":"info","msg":"started tunnel","url":"https://ab12.ngrok-free.app"}'
    ${SLEEP_COMMAND}`,
  opentunnel: `
    [ "$3" = status ] && echo 'Service: connected'
    [ "$4" = add ] && echo 'Added a route' && echo "https://$7.k3.opentunnel.xyz"
    exit 0`,
};

export type TunnelProgram = keyof typeof SUCCESS_SCRIPTS;

/**
 * Creates a directory of fake tunnel programs. Use it as the entire PATH, so that no real one is
 * found.
 */
export function createFakeProviders() {
  const directory = createTempDirectory();
  const getCallLogPath = (program: TunnelProgram) => join(directory, `${program}.calls`);
  return {
    directory,
    install: (program: TunnelProgram, script: string = SUCCESS_SCRIPTS[program]) => {
      rmSync(getCallLogPath(program), { force: true });
      rmSync(join(directory, program), { force: true });
      writeFiles(directory, {
        [program]: `#!/bin/sh\necho "$$ $*" >> '${getCallLogPath(program)}'\n${script}\n`,
      });
      chmodSync(join(directory, program), 0o755);
    },
    listCalls: (program: TunnelProgram) => {
      const text = existsSync(getCallLogPath(program))
        ? readFileSync(getCallLogPath(program), 'utf8')
        : '';
      return [...text.matchAll(/^(\d+) (.*)\n/gm)].map(([, pid, args]) => ({
        pid: Number(pid),
        args: args!,
      }));
    },
  };
}
