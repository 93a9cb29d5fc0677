// Code generated from mcpg/session/review/store by make web. DO NOT EDIT.

/** Progress counts the files that have to be read. */
export interface Progress {
  done: number;
  total: number;
}

/** Sharing is who may see a session. */
export interface Sharing {
  visibility: Visibility;
  sharedWith: string[];
}

/** State says where a library stands. */
export interface State {
  /** Ready is set once the library has been read, and for as long as it can be reached. */
  ready: boolean;
  progress: Progress;
  /** Revision changes whenever a view may have changed. */
  revision: number;
  /** Problem is why the last look at the library failed. */
  problem?: string;
}

/** Unreadable is a file or folder that could not be read as a recording. */
export interface Unreadable {
  file: string;
  error: string;
}

/** Visibility says who, beside its owner and the admins, sees a session. */
export type Visibility = "private" | "shared" | "public";
