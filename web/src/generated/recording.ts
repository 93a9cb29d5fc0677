// Code generated from mcpg/target/log/recording by make web. DO NOT EDIT.

/**
 * Integrity says whether a recording is as its recorder left it. It is no
 * defence against a forger, who can recompute the hash.
 */
export type Integrity = "whole" | "incomplete" | "edited" | "unknown";
