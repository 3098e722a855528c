import type { ScenarioDirectory } from '../../storage/scenario-directory.js';
import type { MockRequest } from '../match/mock-request.js';
import type { BodyFileReader } from '../respond/response.js';
import type { Stub } from './stub.js';

/** Read-only access to a scenario, for code outside the engine. */
export interface ScenarioView extends BodyFileReader {
  readonly name: string;
  /** Absent if the mock has no root, or the scenario exists only in memory. */
  readonly directory: ScenarioDirectory | undefined;
  readonly parents: readonly ScenarioView[];
  /** This scenario, followed by all its ancestors in order of precedence. */
  readonly inheritanceChain: readonly ScenarioView[];
  /** The stub of the inheritance chain that matches `request` and takes precedence. */
  findStub(request: MockRequest): Stub | undefined;
  /** The active stubs of the inheritance chain, in order of precedence. */
  listActiveStubs(): Stub[];
  /** The active stubs that are not inherited, in order of precedence. */
  listOwnStubs(): Stub[];
  /**
   * The stubs from files and from the option `mappings`, in load order, ignoring in-memory changes.
   */
  listLoadedStubs(): Stub[];
  getOwnStub(id: string): Stub | undefined;
  ownsStub(stub: Stub): boolean;
  listMappingFileNames(): string[];
  /** The body files that are not inherited, including those written in memory. */
  listOwnBodyFileNames(): string[];
  /** Searches the inheritance chain. */
  findBodyFile(name: string): Buffer | undefined;
}
