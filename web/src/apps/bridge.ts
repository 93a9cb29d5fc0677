// The official bridge is as large as all the rest of the page. So it is a file of its own, loaded when an app first starts.
import "./no-eval";

export { AppBridge } from "@modelcontextprotocol/ext-apps/app-bridge";
