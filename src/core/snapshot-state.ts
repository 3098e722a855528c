/** A feature's value that each snapshot saves and each reset restores. */
export interface SnapshotState<Value> {
  /** Restored by a snapshot that was taken before this state was registered. */
  readonly initialValue: Value;
  /** A snapshot stores the reference, so assign a new value instead of mutating this one. */
  value: Value;
}
