import { isolateEvents } from './events.js';
import { OverlayController } from './overlay-controller.js';
import { watchErrors } from './page-errors.js';
import { OverlaySession } from './session.js';
import { HOST_TAG_NAME } from './top-layer.js';

function startOverlay(): void {
  isolateEvents();
  const session = new OverlaySession();
  watchErrors((error) => session.recordError(error));
  session.connect();
  const mountOverlay = (): void => new OverlayController(session).mount();
  if (document.readyState === 'loading')
    addEventListener('DOMContentLoaded', mountOverlay, { once: true });
  else mountOverlay();
}

// Removes the injected tag: a framework that hydrates the document expects the `<head>` that it
// rendered.
document.currentScript?.remove();
// A client-side router may run this script again for each page that it loads.
if (!document.querySelector(HOST_TAG_NAME)) startOverlay();
