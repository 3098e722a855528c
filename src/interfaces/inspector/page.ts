import { loadCrypto } from '../../support/crypto.js';
import style from './browser/inspector.css?raw';
// oxlint-disable-next-line import/default -- `?browser` imports the text of the bundled script.
import script from './browser/main.tsx?browser';

function toHashSource(text: string): string {
  return `'sha256-${loadCrypto().hash('sha256', text, 'base64')}'`;
}

/** The page contains no data of the mock. */
export const PAGE: string = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mockwright inspector</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<body>
<script>${script}</script>
`;

/** Allows only the page's own script and style, and no assignment of text as HTML. */
export const CONTENT_SECURITY_POLICY: string = [
  "default-src 'none'",
  `script-src ${toHashSource(script)}`,
  `style-src ${toHashSource(style)}`,
  "connect-src 'self'",
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');
