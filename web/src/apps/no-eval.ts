import { config } from "zod/v4/core";

// The bridge's validator would try eval, which the page's content policy forbids. This has to run before the bridge loads.
config({ jitless: true });
