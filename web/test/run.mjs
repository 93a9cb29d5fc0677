// Runs one of this folder's TypeScript files, which Node 20 cannot do by itself: run.mjs FILE [ARG…]
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const [file] = process.argv.splice(2, 1);
const outfile = join(import.meta.dirname, "../node_modules/.cache", `${file}.mjs`);
await build({
  entryPoints: [join(import.meta.dirname, file)],
  outfile,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  sourcemap: "inline",
  define: { "import.meta.dirname": JSON.stringify(import.meta.dirname) },
});
process.setSourceMapsEnabled(true);
await import(pathToFileURL(outfile));
