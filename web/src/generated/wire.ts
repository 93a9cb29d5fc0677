// Code generated from mcpg/target/wire by make web. DO NOT EDIT.

/** Channel says what carried a frame. */
export type Channel = "stdio" | "stdio-stderr" | "http-request" | "http-response" | "http-sse";

/** Direction says which way a frame went, from the client's side. */
export type Direction = "sent" | "received";

/** Effect is what a tool says that it does to the world. */
export type Effect = "read-only" | "additive" | "destructive" | "";

/** Frame is one line, HTTP body or SSE event, well formed or not. */
export interface Frame {
  /** from 1; given by the log */
  Seq: number;
  Time: string;
  Direction: Direction;
  Channel: Channel;
  Body: string;
  /** the scope of request ids */
  Conn: string;
  /** who is calling, where a log has several */
  Client: string;
  Origin: string;
  HTTP: HTTP | null;
  /** Body is only the start of a frame over the size limit */
  Truncated: boolean;
  /** Body was not UTF-8 */
  Lossy: boolean;
  /** Rejected says why the receiver refused this response, where another tool's capture tells. */
  Rejected: string;
}

/** HTTP describes the request or response that carried a frame. */
export interface HTTP {
  method?: string;
  url?: string;
  status?: number;
  headers?: Record<string, string>;
  /**
   * Exchange is shared by a request and every frame of its response, which
   * ties a status or a notification to its call when several are in flight.
   */
  exchange?: number;
  /** Event is the SSE event's type, when that is not "message". */
  event?: string;
  /** EventID is the id that the SSE event itself gave, if any. */
  event_id?: string;
  /**
   * Error says why an exchange broke off: on a sent frame the client hung up,
   * on a received one the server did or was never reached.
   */
  error?: string;
}

/** Question is something that the server asks, in either era. */
export interface Question {
  method: string;
  params: unknown;
}

/** RPCError is the error member of a response. */
export interface RPCError {
  code: number;
  message: string;
  data?: unknown;
}
