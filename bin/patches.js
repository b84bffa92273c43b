// Text patches to dependencies, as a plugin for the build and one for the tests, so that both run the same code.
// A patch stays only while a target of `npm run bench` needs it. docs/architecture.md says what each buys.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const INK_OUTPUT = JSON.stringify(fileURLToPath(new URL("ink-output.js", import.meta.url)));

/** By file under node_modules: a text in it, and its replacement. */
const PATCHES = {
  "ink/build/renderer.js": ["import Output from './output.js';", `import { RowOutput as Output } from ${INK_OUTPUT};`],
};

/** The patched source of the file at `path`, or undefined if it has no patch. Throws if its patch no longer fits. */
function patched(path) {
  const file = Object.keys(PATCHES).find((each) => path.replaceAll("\\", "/").endsWith(`/node_modules/${each}`));
  if (!file) return undefined;
  const [text, replacement] = PATCHES[file];
  const source = readFileSync(path, "utf8");
  if (!source.includes(text)) throw new Error(`${path} no longer holds "${text}". Revise bin/patches.js.`);
  return source.replace(text, () => replacement);
}

export const esbuildPatches = {
  name: "patches",
  setup(bundler) {
    bundler.onLoad({ filter: /node_modules.*\.js$/ }, ({ path }) => {
      const contents = patched(path);
      return contents === undefined ? undefined : { contents };
    });
  },
};

/** What Node would load itself, past any plugin. The testing library must get the same Ink as the components. */
const INLINED = /\/node_modules\/ink(-testing-library)?\/build\//;

export const vitestPatches = {
  name: "patches",
  config: () => ({ test: { server: { deps: { inline: [INLINED] } } } }),
  // Unpatched files are loaded here too, or Vite would warn of each one's source map, whose sources are not shipped.
  load: (path) => (INLINED.test(path) ? (patched(path) ?? readFileSync(path, "utf8")) : undefined),
};
