// Code generated from mcpg/target/base/fault by make web. DO NOT EDIT.

/** Code is the kind of a failure. */
export type Code = "usage" | "protocol" | "http" | "response_too_large" | "not_recorded" | "auth_required" | "unreachable" | "timeout" | "jsonrpc" | "cancelled";
