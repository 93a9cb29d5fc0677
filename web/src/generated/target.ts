// Code generated from mcpg/target by make web. DO NOT EDIT.

/**
 * Description is what may be shown and stored of a spec: no value of a header
 * or variable, and the command and URL redacted.
 */
export interface Description {
  url?: string;
  bearerConfigured?: boolean;
  headerNames?: string[];
  command?: string;
  args?: string[];
  envNames?: string[];
  cwd?: string;
  path?: string;
  demo?: boolean;
  connection?: string;
}
