// Code generated from mcpg/session/review/access by make web. DO NOT EDIT.

/** Attempt is a sign-on that has begun. The browser goes to URL, and keeps the rest until it is back. */
export interface Attempt {
  url: string;
  state: string;
  verifier: string;
}

/** Role is what a user may do. From Viewer on, each role can do all that the one before it can. */
export type Role = "recorder" | "viewer" | "investigator" | "approver" | "admin";

/** User is someone who is signed in. */
export interface User {
  name: string;
  role: Role;
}
