// The official TypeScript client as a judge. For each line of input, {"method":…,"message":…},
// it prints whether its parsers accept the server's message. For a response, method is the request's.
import { createInterface } from "node:readline";
import * as types from "@modelcontextprotocol/sdk/types.js";

const results = {
  initialize: types.InitializeResultSchema,
  ping: types.EmptyResultSchema,
  "tools/list": types.ListToolsResultSchema,
  "tools/call": types.CallToolResultSchema,
  "resources/list": types.ListResourcesResultSchema,
  "resources/templates/list": types.ListResourceTemplatesResultSchema,
  "resources/read": types.ReadResourceResultSchema,
  "prompts/list": types.ListPromptsResultSchema,
  "prompts/get": types.GetPromptResultSchema,
  "completion/complete": types.CompleteResultSchema,
  "tasks/get": types.GetTaskResultSchema,
  "tasks/list": types.ListTasksResultSchema,
};

function accepts({ method, message }) {
  if (!types.JSONRPCMessageSchema.safeParse(message).success) return false;
  if ("result" in message) return results[method].safeParse(message.result).success;
  const parser = "id" in message ? types.ServerRequestSchema : types.ServerNotificationSchema;
  return parser.safeParse(message).success;
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(accepts(JSON.parse(line)));
}
