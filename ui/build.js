// Usage: node build.js FOLDER
//
// Bundles the page into FOLDER/page.html, and writes its Content-Security-Policy to
// FOLDER/policy.txt. The packages are those installed in FOLDER, so the sources stay untouched.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath, URL } from "node:url";

const folder = resolve(process.argv[2]);
const modules = join(folder, "node_modules");
const esbuild = createRequire(join(folder, "package.json"))("esbuild");

const source = (name) => fileURLToPath(new URL(`src/${name}`, import.meta.url));
const read = (file) => readFileSync(file, "utf8").replaceAll("\r\n", "\n");
const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

function bundle(entry) {
  const { outputFiles } = esbuild.buildSync({
    entryPoints: [source(entry)],
    absWorkingDir: folder,
    alias: { uplot: join(modules, "uplot") },
    bundle: true,
    minify: true,
    target: ["es2022"],
    write: false,
  });
  const { text } = outputFiles[0];
  if (/<!--|<\/(script|style)/i.test(text)) throw new Error(`${entry} would end its own element`);
  return text;
}

const licence = read(join(modules, "uplot/LICENSE"));
const script = `/* This page includes uPlot.\n\n${licence}*/\n${bundle("main.ts")}`;
const style = bundle("style/main.css");
const policy = [
  "default-src 'none'",
  `script-src ${hash(script)}`,
  `style-src ${hash(style)}`,
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

const parts = { policy, style: `<style>${style}</style>`, script: `<script>${script}</script>` };
const page = read(source("page.html")).replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]);
writeFileSync(join(folder, "page.html"), page);
// Only a header can say who may frame a page.
writeFileSync(join(folder, "policy.txt"), `${policy}; frame-ancestors 'none'`);
