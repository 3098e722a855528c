import { Transform } from 'node:stream';
import type { TransformCallback } from 'node:stream';
import { RewritingStream } from 'parse5-html-rewriting-stream';
import { OVERLAY_PATHS } from '../overlay/protocol.js';
import { allowOverlay } from './content-policy.js';
import type { OverlayGrant } from './content-policy.js';

interface HtmlTag {
  tagName: string;
  attrs?: { name: string; value: string }[];
  sourceCodeLocation?: { startOffset: number; endOffset: number } | null;
}

const HEAD_CONTENT = /^(html|head|meta|title|base|link|style|script|noscript|template)$/;
/**
 * Chunks are parsed in slices of this size. A `<head>` is short, so most of a chunk is never
 * decoded.
 */
const SLICE_BYTES = 2048;

/**
 * Inserts the overlay's script at the start of `<head>`, so that it observes the page's first
 * errors. The parser only finds offsets, and stops where the body starts; all other bytes pass
 * through unchanged. Bytes are decoded as Latin-1, which round-trips any encoding whose tags are
 * ASCII.
 */
export class OverlayInjector extends Transform {
  readonly #headEditor: HeadEditor;

  constructor(grant: OverlayGrant) {
    super();
    this.#headEditor = new HeadEditor(grant);
  }

  override _transform(chunk: Buffer, _encoding: string, callback: TransformCallback): void {
    if (this.#headEditor.isFinished) callback(null, chunk);
    else this.#editChunk(chunk).then(() => callback(), callback);
  }

  override _flush(callback: TransformCallback): void {
    callback(null, this.#headEditor.finish());
  }

  async #editChunk(chunk: Buffer): Promise<void> {
    let offset = 0;
    for (; offset < chunk.length && !this.#headEditor.isFinished; offset += SLICE_BYTES)
      this.push(await this.#headEditor.editChunk(chunk.subarray(offset, offset + SLICE_BYTES)));
    this.push(chunk.subarray(offset));
  }
}

class HeadEditor {
  isFinished: boolean = false;
  readonly #grant: OverlayGrant;
  readonly #parser = new RewritingStream();
  #script: string;
  /** Input that has not been emitted yet. It starts at `#offset` in the page. */
  #pendingInput = '';
  #offset = 0;
  #pendingOutput = '';

  constructor(grant: OverlayGrant) {
    this.#grant = grant;
    this.#script = `<script src="${grant.origin}${OVERLAY_PATHS.script}" nonce="${grant.nonce}"></script>`;
    this.#parser.on('startTag', (tag) => this.#onStartTag(tag));
    this.#parser.on('endTag', (tag: HtmlTag) => this.#consumeInput(tag, 'endOffset', true));
    this.#parser.resume();
  }

  async editChunk(chunk: Buffer): Promise<Buffer> {
    const text = chunk.toString('latin1');
    this.#pendingInput += text;
    // A NUL in the first 4 bytes means UTF-16 or binary data, which passes through unchanged.
    if (this.#offset === 0 && this.#pendingInput.slice(0, 4).includes('\0')) this.#stopEditing('');
    else await new Promise((resolve) => this.#parser.write(text, resolve));
    return this.#flush();
  }

  finish(): Buffer {
    if (!this.isFinished) this.#stopEditing(this.#script);
    return this.#flush();
  }

  #onStartTag(tag: HtmlTag): void {
    if (this.isFinished || tag.tagName === 'html') return;
    this.#consumeInput(tag, tag.tagName === 'head' ? 'endOffset' : 'startOffset', true);
    this.#pendingOutput += this.#script;
    this.#script = '';
    const policy = getMetaPolicy(tag);
    if (policy !== undefined) {
      this.#consumeInput(tag, 'endOffset', false);
      const content = allowOverlay(policy, this.#grant).replace(/[&"]/g, toCharacterReference);
      this.#pendingOutput += `<meta http-equiv="Content-Security-Policy" content="${content}">`;
    }
    if (!HEAD_CONTENT.test(tag.tagName)) this.#stopEditing('');
  }

  /** Consumes `#pendingInput` up to the tag's `boundary`, and emits it if `shouldEmit` is true. */
  #consumeInput(
    { sourceCodeLocation }: HtmlTag,
    boundary: 'startOffset' | 'endOffset',
    shouldEmit: boolean,
  ): void {
    if (this.isFinished || !sourceCodeLocation) return;
    const length = sourceCodeLocation[boundary] - this.#offset;
    if (shouldEmit) this.#pendingOutput += this.#pendingInput.slice(0, length);
    this.#pendingInput = this.#pendingInput.slice(length);
    this.#offset += length;
  }

  #stopEditing(suffix: string): void {
    this.#pendingOutput += this.#pendingInput + suffix;
    this.isFinished = true;
    this.#parser.stop();
  }

  #flush(): Buffer {
    const bytes = Buffer.from(this.#pendingOutput, 'latin1');
    this.#pendingOutput = '';
    return bytes;
  }
}

function getMetaPolicy({ tagName, attrs = [] }: HtmlTag): string | undefined {
  const getAttribute = (attributeName: string): string | undefined =>
    attrs.find(({ name }) => name === attributeName)?.value;
  const isPolicy = getAttribute('http-equiv')?.toLowerCase() === 'content-security-policy';
  return tagName === 'meta' && isPolicy ? getAttribute('content') : undefined;
}

function toCharacterReference(character: string): string {
  return `&#${character.charCodeAt(0)};`;
}
