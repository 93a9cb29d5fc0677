// Code generated from mcpg/session/apps by make web. DO NOT EDIT.

/** App is a server's page, with what it asks of its host. */
export interface App {
  uri: string;
  html: string;
  domains: Domain[];
  /** Permissions are the browser features that it asks for, such as camera. None is granted. */
  permissions: string[];
  /** DisplayModes are those that the resource declares. The running app may declare its own. */
  display_modes: string[];
  /** Warnings say why it may not work here as it does in another host. */
  warnings: string[];
}

/** Domain is a place on the network that an app declares. */
export interface Domain {
  use: Use;
  /** as it was declared */
  source: string;
  /** Refusal says why it cannot be allowed, if it cannot. */
  refusal?: string;
}

/** Use is what an app wants a domain for. */
export type Use = "connect" | "resource" | "frame" | "baseUri";
