// Code generated from mcpg/session/proxy/policy by make web. DO NOT EDIT.

/** Place is where a request stands in a recording: its frame's seq, and its index in a batch. */
export interface Place {
  frame: number;
  item?: number;
}
