export const HOST_TAG_NAME = 'mockwright-overlay';

/** The open modal dialogs and light-dismiss popovers, in the order in which they opened. */
let openLayers: Element[] = [];

function listOpenLayers(): Element[] {
  const layers = [...document.querySelectorAll<HTMLElement>('dialog:modal, :popover-open')].filter(
    (layer) => layer.matches(':modal') || layer.popover === 'auto',
  );
  const retainedLayers = openLayers.filter((layer) => layers.includes(layer as HTMLElement));
  return (openLayers = [...new Set([...retainedLayers, ...layers])]);
}

/** Returns the topmost native modal dialog, which makes everything outside it inert. */
export function findModalDialog(): Element | undefined {
  return listOpenLayers().findLast((layer) => layer.matches(':modal'));
}

/** Returns the topmost modal dialog or light-dismiss popover that is not inert. */
export function findTopLayerElement(): Element | undefined {
  const modal = findModalDialog();
  return openLayers.findLast((layer) => modal?.contains(layer) ?? true);
}
