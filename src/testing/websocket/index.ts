export { evaluateReceivedMessage, listMessages, waitForMessage } from './message-assertions.js';
export { createWebSocketStub } from './websocket-builder.js';
