// Builds dist/ from src/. With --check it writes nothing, and fails if dist/ is stale.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const check = process.argv.includes("--check");
const common = {
  absWorkingDir: import.meta.dirname,
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  write: !check,
};
const parts = [
  {
    entryPoints: { app: "src/main.tsx", style: "src/styles/index.css", index: "src/index.html", icon: "src/icon.svg" },
    banner: { js: "/*! Includes Preact and Preact Signals, MIT licence, (c) Jason Miller and the Preact team. */" },
  },
  {
    entryPoints: { bridge: "src/apps/bridge.ts" },
    banner: {
      js: "/*! Includes the MCP Apps and MCP TypeScript SDKs, Apache 2.0 and MIT licences, (c) the Model Context Protocol project; and Zod, MIT licence, (c) Colin McDonnell. */",
    },
  },
  { entryPoints: { sandbox: "src/apps/sandbox.ts" } },
];
const built = await Promise.all(parts.map((part) => build({ ...common, ...part })));
for (const { path, contents } of built.flatMap(({ outputFiles = [] }) => outputFiles)) {
  if (!readFileSync(path).equals(contents)) {
    console.error(`${path} is stale: run make web, and commit the result.`);
    process.exitCode = 1;
  }
}
