import { execFileSync } from 'node:child_process';
import { chromium } from 'playwright-core';

/** The `chromium` on the PATH, with none of its own calls to the network. */
export function launchChromium() {
  return chromium.launch({
    executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}
