// Builds dist/ from src/. With --check it writes nothing, and fails if dist/ is stale.
import { readFileSync } from "node:fs";
import { build } from "esbuild";

const check = process.argv.includes("--check");
const { outputFiles = [] } = await build({
  absWorkingDir: import.meta.dirname,
  entryPoints: { app: "src/main.tsx", style: "src/styles/index.css", index: "src/index.html", icon: "src/icon.svg" },
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  banner: { js: "/*! Includes Preact and Preact Signals, MIT licence, (c) Jason Miller and the Preact team. */" },
  write: !check,
});
for (const { path, contents } of outputFiles) {
  if (!readFileSync(path).equals(contents)) {
    console.error(`${path} is stale: run make web, and commit the result.`);
    process.exitCode = 1;
  }
}
