// Code generated from mcpg/redact by make web. DO NOT EDIT.

/**
 * A Place is where a value stands in an export. It has neither a frame nor a
 * step if it is in the header or the summary.
 */
export interface Place {
  frame?: number;
  step?: number;
  /** Path is a dotted path into the JSON, or the name of some other text. */
  path: string;
}

/**
 * A Suspect is a value that no rule has masked, and that looks generated and secret.
 * Listings end up in CI logs and tickets, so only its start is shown.
 */
export interface Suspect {
  start: string;
  length: number;
  /** Labelled says that the words before the value speak of a secret. */
  labelled: boolean;
  /** Pattern is a --redact-pattern that matches the value, without giving it away. */
  pattern: string;
  /** Count is how often the value turns up, and Places are the first few of those. */
  count: number;
  places: Place[];
}
