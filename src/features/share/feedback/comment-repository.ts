import { join } from 'node:path';
import { MockwrightError } from '../../../support/errors.js';
import { createRandomId } from '../../../support/ids.js';
import { formatBytes, LIMITS } from '../../../support/limits.js';
import { truncate } from '../../../support/text.js';
import { commentSchema } from '../records.js';
import type { CommentAuthor, CommentRecord } from '../records.js';
import type { ShareStore } from '../store.js';

export interface CommentChange {
  type: 'comment.created' | 'comment.updated' | 'comment.deleted';
  comment: CommentRecord;
}

export type NewComment = Omit<
  CommentRecord,
  'id' | 'createdAt' | 'resolved' | 'replies' | 'screenshot'
> & { id?: string | undefined };

const IMAGE_SIGNATURES = { png: '89504e470d0a1a0a', jpeg: 'ffd8ff' } as const;

/**
 * The comments of one share. Each change creates a new record object, and is written to disk before
 * `listeners` are called.
 */
export class CommentRepository {
  readonly listeners: Set<(change: CommentChange) => void> = new Set();
  readonly #store: ShareStore;
  readonly #shareId: string;
  #cachedComments: Map<string, CommentRecord> | undefined;

  constructor(store: ShareStore, shareId: string) {
    this.#store = store;
    this.#shareId = shareId;
  }

  /** Oldest first. */
  list(): CommentRecord[] {
    return [...this.#comments.values()];
  }

  find(id: string): CommentRecord | undefined {
    return this.#comments.get(id.trim().toLowerCase());
  }

  get(id: string): CommentRecord {
    const comment = this.find(id);
    if (comment) return comment;
    throw new MockwrightError(
      `There is no comment "${truncate(id, 80)}" on this share. It may have been deleted.`,
      'not-found',
    );
  }

  /**
   * Discards the cached comments, because another process may have run the share since they were
   * read.
   */
  clearCache(): void {
    this.#cachedComments = undefined;
  }

  add({ id, text, ...fields }: NewComment, image: Buffer | undefined): CommentRecord {
    if (this.#comments.size >= LIMITS.shareComments)
      throw createLimitError(LIMITS.shareComments, 'comments');
    const comment = { ...createMessageFields(text, id), ...fields, resolved: false, replies: [] };
    const screenshot = image && this.#saveScreenshot(comment.id, image);
    return this.#save('comment.created', { ...comment, screenshot });
  }

  addReply(id: string, author: CommentAuthor, text: string, replyId?: string): CommentRecord {
    const comment = this.get(id);
    if (comment.replies.length >= LIMITS.shareReplies)
      throw createLimitError(LIMITS.shareReplies, 'replies');
    return this.#update(comment, {
      replies: [...comment.replies, { ...createMessageFields(text, replyId), ...author }],
    });
  }

  setResolved(id: string, resolved: boolean): CommentRecord {
    const comment = this.get(id);
    return comment.resolved === resolved ? comment : this.#update(comment, { resolved });
  }

  editText(id: string, replyId: string | undefined, text: string): CommentRecord {
    const comment = this.get(id);
    const editedFields = { text: normalizeText(text), editedAt: new Date().toISOString() };
    if (replyId === undefined) return this.#update(comment, editedFields);
    const replies = comment.replies.map((reply) =>
      reply.id === replyId ? { ...reply, ...editedFields } : reply,
    );
    return this.#update(comment, { replies });
  }

  remove(id: string, replyId: string | undefined): CommentRecord {
    const comment = this.get(id);
    if (replyId !== undefined)
      return this.#update(comment, {
        replies: comment.replies.filter((reply) => reply.id !== replyId),
      });
    this.#store.removeFile(this.#getFilePath(comment.id, 'json'));
    if (comment.screenshot)
      this.#store.removeFile(this.#getFilePath(comment.id, comment.screenshot));
    this.#comments.delete(comment.id);
    return this.#notifyListeners('comment.deleted', comment);
  }

  readScreenshot({
    id,
    screenshot,
  }: CommentRecord): { bytes: Buffer; mimeType: string } | undefined {
    const bytes = screenshot && this.#store.readFile(this.#getFilePath(id, screenshot));
    return bytes && { bytes, mimeType: `image/${screenshot}` };
  }

  get #comments(): Map<string, CommentRecord> {
    return (this.#cachedComments ??= new Map(
      this.#store
        .readRecords(join(this.#shareId, 'comments'), commentSchema)
        .toSorted((left, right) => left.createdAt.localeCompare(right.createdAt))
        .map((comment) => [comment.id, comment]),
    ));
  }

  #saveScreenshot(id: string, image: Buffer): CommentRecord['screenshot'] {
    const headerHex = image.subarray(0, 8).toString('hex');
    const format = (['png', 'jpeg'] as const).find((name) =>
      headerHex.startsWith(IMAGE_SIGNATURES[name]),
    );
    if (!format) throw new MockwrightError('A screenshot must be a PNG or a JPEG.');
    if (image.length > LIMITS.shareScreenshotBytes) {
      const limit = formatBytes(LIMITS.shareScreenshotBytes);
      throw new MockwrightError(`The screenshot exceeds the limit of ${limit}.`, 'too-large');
    }
    const storedBytes = this.#store.getDirectoryBytes(join(this.#shareId, 'screenshots'));
    if (storedBytes + image.length > LIMITS.shareScreenshotTotalBytes) return undefined;
    this.#store.writeFile(this.#getFilePath(id, format), image);
    return format;
  }

  #update(comment: CommentRecord, changes: Partial<CommentRecord>): CommentRecord {
    return this.#save('comment.updated', { ...comment, ...changes });
  }

  #save(type: CommentChange['type'], comment: CommentRecord): CommentRecord {
    this.#store.writeRecord(this.#getFilePath(comment.id, 'json'), comment);
    this.#comments.set(comment.id, comment);
    return this.#notifyListeners(type, comment);
  }

  #notifyListeners(type: CommentChange['type'], comment: CommentRecord): CommentRecord {
    for (const listener of this.listeners) listener({ type, comment });
    return comment;
  }

  #getFilePath(id: string, extension: string): string {
    const directory = extension === 'json' ? 'comments' : 'screenshots';
    return join(this.#shareId, directory, `${id}.${extension}`);
  }
}

function createMessageFields(
  text: string,
  id: string = createRandomId(),
): { id: string; text: string; createdAt: string } {
  return { id, text: normalizeText(text), createdAt: new Date().toISOString() };
}

function normalizeText(input: string): string {
  const text = input.trim();
  if (text === '') throw new MockwrightError('The text is empty.');
  if (text.length <= LIMITS.shareTextCharacters) return text;
  throw new MockwrightError(
    `The text has ${text.length} characters, but the limit is ${LIMITS.shareTextCharacters}.`,
    'too-large',
  );
}

function createLimitError(limit: number, pluralNoun: string): MockwrightError {
  return new MockwrightError(
    `There are ${limit} ${pluralNoun}, which is the limit. Delete one first.`,
    'too-large',
  );
}
