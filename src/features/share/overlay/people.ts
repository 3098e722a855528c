import type { Visitor } from '../gateway/gateway-authorizer.js';
import type { CommentRecord } from '../records.js';
import type { Person, Thread } from './protocol.js';

const ANIMALS =
  'Otter Heron Lynx Badger Finch Marten Gecko Ibis Koala Puffin Tapir Wren Yak Seal Fox Hare'.split(
    ' ',
  );

/**
 * Derives the color and the default name from the visitor's `id`, so that they are the same on
 * every page.
 */
export function createPerson(
  { id, isHost }: Visitor,
  name: string | undefined,
  path: string,
): Person {
  const seed = parseInt(id.slice(0, 8), 16);
  return {
    id,
    name: name || (isHost ? 'Host' : `Guest ${ANIMALS[seed % ANIMALS.length]}`),
    // At this lightness, white text can be read on any hue.
    color: `oklch(0.52 0.15 ${seed % 359})`,
    path,
    isHost,
  };
}

/** Copies an allowlist of fields, so that a new stored field is not sent to visitors by default. */
export function toThread(comment: CommentRecord): Thread {
  const { id, author, authorId, color, fromHost, text, createdAt, editedAt } = comment;
  const { path, label, anchor, fingerprint, offset, resolved, replies } = comment;
  const message = { id, author, authorId, color, fromHost, text, createdAt, editedAt };
  return { ...message, path, label, anchor, fingerprint, offset, resolved, replies };
}
