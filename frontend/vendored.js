// @ts-check
// Fails unless each file in static/vendor is the one in the locked npm package. `--update` copies them from there.
import { copyFileSync, readFileSync } from "node:fs";

const SOURCES = {
  "maplibre-gl/maplibre-gl.mjs": "maplibre-gl/dist/maplibre-gl.mjs",
  "maplibre-gl/maplibre-gl-worker.mjs": "maplibre-gl/dist/maplibre-gl-worker.mjs",
  "maplibre-gl/maplibre-gl.css": "maplibre-gl/dist/maplibre-gl.css",
  "preact/standalone.mjs": "htm/preact/standalone.mjs",
  "inter/inter-latin-wght-normal.woff2": "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2",
};

for (const [name, source] of Object.entries(SOURCES)) {
  const [vendored, locked] = [`static/vendor/${name}`, `node_modules/${source}`];
  if (process.argv.includes("--update")) copyFileSync(locked, vendored);
  if (!readFileSync(vendored).equals(readFileSync(locked))) throw new Error(`${vendored} differs from ${locked}.`);
}
