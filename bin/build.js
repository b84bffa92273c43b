// Bundles src/ into dist/. What the source imports lazily runs lazily, so a command pays only for the libraries it needs.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { esbuildPatches } from "./patches.js";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** Leaves out Ink's DevTools bridge. It is used only when DEV is set, but a bundler needs the package behind it. */
const withoutDevtools = {
  name: "without-devtools",
  setup(bundler) {
    bundler.onLoad({ filter: /[\\/]ink[\\/]build[\\/]devtools\.js$/ }, () => ({ contents: "" }));
  },
};

/** A script cannot import, so each of Node's modules becomes one that requires it when it is first needed. */
const requiredBuiltins = {
  name: "required-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[a-z_:/]+\d?$/ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== "require-call" ? { path: path.replace("node:", ""), namespace: "node" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "node" }, ({ path }) => {
      const names = Object.keys(process.getBuiltinModule(`node:${path}`));
      const lines = names.map(
        (name) => `const $${name} = /* @__PURE__ */ get("${name}"); export { $${name} as ${name} };`,
      );
      // As with a real import, a name that the running Node no longer lists is left unread: it would print a warning.
      const get = "(name) => Object.prototype.propertyIsEnumerable.call(all, name) ? all[name] : undefined";
      return { contents: `const all = require("node:${path}"), get = ${get}; export default all; ${lines.join("")}` };
    });
  },
};

const options = {
  bundle: true,
  // Less to parse at each start. Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  format: "esm",
  platform: "node",
  target: "node20",
  // React's development build leaks memory under Ink. Setting the variable itself would reach agents' commands.
  define: { "process.env.NODE_ENV": '"production"' },
  metafile: true,
  logLevel: "warning",
};

rmSync("dist", { recursive: true, force: true });
// V8 caches the code of a script but not of a module, so the bundle is a function that returns its export.
const { metafile } = await build({
  ...options,
  entryPoints: ["src/clients/cli/main.ts"],
  outdir: "dist",
  define: { ...options.define, "import.meta.url": "bundleUrl" },
  banner: { js: '(async function (require, bundleUrl) { "use strict";' },
  footer: { js: "})" },
  plugins: [esbuildPatches, withoutDevtools, requiredBuiltins],
});
// esbuild leaves patterns as they are, and one wide character would make V8 keep the whole source in two bytes each.
const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
const script = readFileSync("dist/main.js", "utf8").replace(/\bexport(?=\{\s*main\s*\})/, "return");
writeFileSync("dist/main.js", script.replace(/[\u0080-\uffff]/g, escaped));
// Leaves the code cache that each command starts from.
execFileSync(process.execPath, ["bin/ralph-tui.js", "--version"]);

// Claude Code waits for each hook, which would spend longer on reading the whole bundle than on its own work.
await build({
  ...options,
  entryPoints: ["src/clients/cli/commands/hook.ts"],
  outdir: "dist",
  splitting: true,
  chunkNames: "hook-[name]-[hash]",
  banner: {
    js: 'import { createRequire as bundleRequire } from "node:module"; const require = bundleRequire(import.meta.url);',
  },
});

// The bundle redistributes its libraries, so their licences go with it.
const folders = Object.keys(metafile.inputs).flatMap(
  (path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8").trim() : ""}\n`;
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join(`\n${"-".repeat(80)}\n\n`));
