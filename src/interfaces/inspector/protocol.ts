// The calls between the page and the server. This file imports nothing from Node.
import type {
  EntryDetails,
  FieldDifference,
  Snippet,
  TrafficChanges,
  TrafficCursor,
} from '../../features/inspection/types.js';

export interface Overview {
  url: string | undefined;
  canEdit: boolean;
  isJournalEnabled: boolean;
  selectedScenario: string;
  scenarios: { name: string; errorMessage?: string | undefined }[];
}

export interface MappingSummary {
  id: string;
  name: string | undefined;
  route: string;
  /** The status, the fault, or `proxy`. */
  outcome: string;
  source: string;
  inheritedFrom: string | undefined;
}

/** What the editor saves to. */
export interface MappingTarget {
  scenario: string;
  /** Absent for a new mapping. `version` identifies the text that was opened. */
  existing?: { id: string; version: string } | undefined;
}

export interface MappingDocument {
  target: MappingTarget;
  /** JSON, with a numbered mask such as `[masked:1]` in place of each secret. */
  text: string;
  source: string | undefined;
  /** Set if the mapping cannot be edited here. */
  readOnlyReason?: string | undefined;
  notes: string[];
}

export interface MappingEdit {
  target: MappingTarget;
  text: string;
  /** A request with which the preview compares the mapping. */
  entryId?: string | undefined;
}

export interface MappingPreview {
  /** Absent if the change stays in memory. */
  file: string | undefined;
  /** Set if the request `entryId` is in the journal. Empty if the mapping matches it. */
  differences: FieldDifference[] | undefined;
  warnings: string[];
}

export interface MockState {
  machines: { name: string; state: string; states: string[] }[];
  resources: { path: string; sourceLabel: string; itemCount: number }[];
}

export interface FailedTest {
  id: string;
  name: string;
  file: string;
  scenario: string;
  failedAt: string;
  error: string;
  requestCount: number;
  unmatchedCount: number;
  /** Set if the test's mock had another root, so that this mock cannot load it. */
  otherRoot?: string | undefined;
}

export interface OpenedTest extends Pick<FailedTest, 'name' | 'file'> {
  errors: string[];
  warnings: string[];
}

interface Call<Input, Output> {
  input: Input;
  output: Output;
}

type NoFields = Record<never, never>;

/** Each is `POST /__inspector/api/<name>`, with JSON in both directions. */
export interface InspectorCalls {
  getOverview: Call<NoFields, Overview>;
  listTraffic: Call<{ after?: TrafficCursor | undefined }, TrafficChanges>;
  getEntry: Call<{ id: string }, EntryDetails>;
  getSnippet: Call<{ id: string; kind: 'curl' | 'stub' }, Snippet>;
  replayRequest: Call<{ id: string }, { id: string | undefined }>;
  listMappings: Call<{ search: string }, { totalCount: number; mappings: MappingSummary[] }>;
  openMapping: Call<{ id: string; scenario: string }, MappingDocument>;
  draftMapping: Call<{ entryId: string }, MappingDocument>;
  previewMapping: Call<MappingEdit, MappingPreview>;
  saveMapping: Call<MappingEdit, Pick<MappingPreview, 'file'>>;
  getState: Call<NoFields, MockState>;
  listResourceItems: Call<{ path: string; page: number }, { items: string[]; pageSize: number }>;
  setState: Call<{ machine: string; state: string }, NoFields>;
  selectScenario: Call<{ name: string }, NoFields>;
  resetMock: Call<NoFields, NoFields>;
  listFailedTests: Call<NoFields, { tests: FailedTest[] }>;
  openFailedTest: Call<{ id: string }, OpenedTest>;
}

export type CallName = keyof InspectorCalls;
export type CallInput<Name extends CallName> = InspectorCalls[Name]['input'];
export type CallOutput<Name extends CallName> = InspectorCalls[Name]['output'];

/** The body of every response that is not a 200. */
export interface CallError {
  message: string;
  needsToken?: boolean | undefined;
}
