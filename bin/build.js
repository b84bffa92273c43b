// Bundles src/ into dist/. Commands are split into chunks, so that each loads only the libraries it needs.
import { readFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

/** Ink imports its DevTools bridge only when DEV is set, but a bundler would need the optional package behind it. */
const withoutInkDevtools = {
  name: "without-ink-devtools",
  setup(bundler) {
    bundler.onLoad({ filter: /ink[\\/]build[\\/]devtools\.js$/ }, () => ({ contents: "" }));
  },
};

/** Ink keeps every string that it has measured or wrapped, for ever. A day of streaming would fill the memory. */
const withoutInkTextCaches = {
  name: "without-ink-text-caches",
  setup(bundler) {
    bundler.onLoad({ filter: /ink[\\/]build[\\/](measure|wrap)-text\.js$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      const contents = source.replace(/cache\.set\(text, dimensions\);|cache\[cacheKey\] = wrappedText;/, "");
      if (contents === source) throw new Error(`${path} has changed. Check whether its cache is still unbounded.`);
      return { contents };
    });
  },
};

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/cli/main.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  // React's development build leaks memory under Ink. Setting the variable itself would reach agents' commands.
  define: { "process.env.NODE_ENV": '"production"' },
  banner: {
    js: 'import { createRequire as bundleRequire } from "node:module"; const require = bundleRequire(import.meta.url);',
  },
  plugins: [withoutInkDevtools, withoutInkTextCaches],
  logLevel: "warning",
});
