import type { CommentLocation } from '../overlay/protocol.js';

/** A card or panel displayed above the page. At most one is open at a time. */
export interface OverlayView {
  element: HTMLElement;
  /** The location of the pin beside which the view is positioned. Absent for the panel. */
  commentLocation?: CommentLocation;
  threadId?: string;
  /** Called after the session's state changes. */
  update?(): void;
}
