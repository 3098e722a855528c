import { unescape } from 'node:querystring';

const PRIVATE_NAMES = [
  // The mock's admin API, also at any depth behind the app's proxy.
  '__admin',
  '__inspector',
  // Contains the token and the comments, which a development server would serve as project files.
  '[.]mockwright',
  // Endpoints with which Vite, Next.js, Create React App and webpack open the developer's editor.
  '__open-in-editor',
  '__nextjs_launch-editor',
  '__open-stack-frame-in-editor',
  'webpack-dev-server',
];
const PRIVATE_SEGMENT = new RegExp(
  String.raw`(?:^|[/\\])(?:${PRIVATE_NAMES.join('|')})(?![\w-])`,
  'i',
);
const MAX_DECODE_COUNT = 5;

/**
 * Checks the path after each round of percent-decoding, because every proxy in the chain may decode
 * it again. A path that is encoded more than `MAX_DECODE_COUNT` times counts as private.
 */
export function isPrivatePath(url: string): boolean {
  let path = url.split('?', 1)[0] as string;
  for (let decodeCount = 0; decodeCount <= MAX_DECODE_COUNT; decodeCount++) {
    if (PRIVATE_SEGMENT.test(path.normalize('NFKC').replace(/\p{Cc}/gu, ''))) return true;
    const decoded = unescape(path);
    if (decoded === path) return false;
    path = decoded;
  }
  return true;
}
