import { Namespace, Service } from 'protobufjs';
import type { Type } from 'protobufjs';
import { MockwrightError } from '../../support/errors.js';
import { formatQuotedList, suggestNearestName } from '../../support/text.js';
import type { SchemaFile } from './schema-files.js';

export interface GrpcMethod {
  /** As in `shop.v1.Orders/GetOrder`. */
  readonly name: string;
  readonly serviceName: string;
  /** `name` after a slash: the URL of its requests. */
  readonly path: string;
  readonly requestType: Type;
  readonly responseType: Type;
  readonly isClientStreaming: boolean;
  readonly isServerStreaming: boolean;
  readonly isDeprecated: boolean;
  readonly file: SchemaFile;
}

const MAX_LISTED_NAMES = 20;

/** The methods of the files in `<root>/grpc`. */
export class GrpcSchema {
  /** By `name`. */
  readonly methods: ReadonlyMap<string, GrpcMethod>;
  readonly serviceNames: ReadonlySet<string>;
  readonly #methodsByPath: ReadonlyMap<string, GrpcMethod>;

  /** A later method replaces an earlier one of the same name. */
  constructor(methods: readonly GrpcMethod[]) {
    this.methods = new Map(methods.map((method) => [method.name, method]));
    this.#methodsByPath = new Map(methods.map((method) => [method.path, method]));
    this.serviceNames = new Set(methods.map(({ serviceName }) => serviceName));
  }

  /** `path` may have a prefix, as the base URL of a Connect or gRPC-Web client does. */
  findMethod(path: string): GrpcMethod | undefined {
    return this.#methodsByPath.get(path) ?? this.methods.get(getMethodName(path));
  }

  requireMethod(name: string): GrpcMethod {
    const method = this.methods.get(name);
    if (method) return method;
    throw new MockwrightError(`"${name}" ${this.describeUnknownMethod(name)}`, 'not-found');
  }

  /** Returns the rest of a sentence that starts with `name`. */
  describeUnknownMethod(name: string): string {
    const methods = [...this.methods.values()];
    if (methods.length === 0)
      return 'is not a known gRPC method, because <root>/grpc defines no service. Set the option "root", and put the .proto files or a descriptor set in its "grpc" directory.';
    const sameService = methods.filter(({ serviceName }) => name.startsWith(`${serviceName}/`));
    const names = (sameService.length > 0 ? sameService : methods).map((method) => method.name);
    const unqualified = names.find((candidate) => candidate.endsWith(name));
    const suggestion = unqualified
      ? ` Did you mean "${unqualified}"?`
      : suggestNearestName(name, names);
    return `is not a method in <root>/grpc.${suggestion || ` Use one of: ${formatQuotedList(names.slice(0, MAX_LISTED_NAMES))}.`}`;
  }
}

/** Returns the last two segments of `path`. */
export function getMethodName(path: string): string {
  return path.slice(path.lastIndexOf('/', path.lastIndexOf('/') - 1) + 1);
}

export function getTypeName({ fullName }: { fullName: string }): string {
  return fullName.slice(1);
}

/** Every type in `namespace` must be resolved. */
export function listMethods(
  namespace: Namespace,
  getFile: (service: Service) => SchemaFile,
): GrpcMethod[] {
  return namespace.nestedArray.flatMap((member) => {
    if (!(member instanceof Service))
      return member instanceof Namespace ? listMethods(member, getFile) : [];
    const serviceName = getTypeName(member);
    return member.methodsArray.map((method) => ({
      name: `${serviceName}/${method.name}`,
      serviceName,
      path: `/${serviceName}/${method.name}`,
      requestType: method.resolvedRequestType as Type,
      responseType: method.resolvedResponseType as Type,
      isClientStreaming: method.requestStream === true,
      isServerStreaming: method.responseStream === true,
      isDeprecated: method.options?.['deprecated'] === true,
      file: getFile(member),
    }));
  });
}
