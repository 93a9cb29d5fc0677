// Code generated from mcpg/session by make web. DO NOT EDIT.

/** Progress is a server's report on a running operation. Total is 0 if unknown. */
export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** Root is a folder or other place that the server may work in. */
export interface Root {
  uri: string;
  name?: string;
}

/** State is where a session stands with its target. */
export type State = "idle" | "connecting" | "ready" | "failed";
