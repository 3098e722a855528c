/** The content of one WebSocket message. `data` is UTF-8 unless `isBinary` is true. */
export interface Frame {
  readonly data: Buffer;
  readonly isBinary: boolean;
}
