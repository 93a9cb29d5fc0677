/** The extension keeps methods that start so for messages between a host and its sandbox. */
export const SANDBOX_PREFIX = "ui/notifications/sandbox-";

/** Our sandbox's report of something that the content policy has blocked. */
export const BLOCKED = `${SANDBOX_PREFIX}blocked`;
