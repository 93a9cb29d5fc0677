import type { View } from "../generated/service";

/** A target's state, as the service last sent it. */
export type Target = View;

/** The lists that a server can offer. Each but templates is also a view of the page. */
export type Surface = "tools" | "resources" | "templates" | "prompts";

// The service passes on what a server says of itself unread. These name the parts that the page uses.

export const serverInfoOf = (target: Target) => (target.session.server_info ?? {}) as { name?: unknown; version?: unknown };

export const capabilitiesOf = (target: Target) =>
  (target.session.capabilities ?? {}) as { completions?: object; resources?: { subscribe?: boolean } };
