import * as draftFromComment from './operations/draft-from-comment.js';
import * as feedback from './operations/feedback.js';
import * as publish from './operations/publish.js';

export { enableShares, requireShares } from './share-state.js';
export { ShareStore } from './store.js';
export { ensureTokenFile } from './token-file.js';
export { removeStaleTunnels } from './tunnel/locks.js';

export const operations = { ...draftFromComment, ...feedback, ...publish };
