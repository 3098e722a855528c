import type { MockController } from '../control/controller.js';
import { captureCallSite } from '../support/call-site.js';
import { defineLazyModule } from '../support/lazy-module.js';
import type { GrpcMatch, GrpcStubBuilder } from './grpc-stub.js';

const loadBuilder = defineLazyModule(
  () => require('./grpc-stub-builder.js') as typeof import('./grpc-stub-builder.js'),
);

/** Returns `Mock.stubGrpc`. */
export function createStubGrpc(
  getController: () => MockController,
): (method: string, match?: GrpcMatch) => GrpcStubBuilder {
  return function stubGrpc(method, match) {
    const { MethodStubBuilder } = loadBuilder();
    return new MethodStubBuilder(getController(), captureCallSite(stubGrpc), method, match);
  };
}
