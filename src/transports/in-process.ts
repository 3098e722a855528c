// One lazy chunk: the transports for clients that do not connect to the mock's URL.
export { createFetch } from './fetch/fetch.js';
export { createDomFetchGlobals } from './intercept/dom-fetch.js';
export { createInterceptingFetch } from './intercept/intercepting-fetch.js';
export { attachPage } from './intercept/page.js';
export { redirectConnectedSocket, redirectSocket } from './intercept/redirect-socket.js';
export { attachToMswServer } from './msw/msw-server.js';
export { getProxyEnvironment } from './proxy/proxy-environment.js';
