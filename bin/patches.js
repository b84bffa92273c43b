// Text patches to dependencies, as a plugin for the build, and one that gives the tests the same Ink.
// A patch stays only while a target of `npm run bench` needs it. docs/architecture.md says what each buys.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const INK_OUTPUT = JSON.stringify(fileURLToPath(new URL("ink-output.js", import.meta.url)));

const LAZY_SEGMENTER =
  "((...args) => { let made; return { segment: (text) => (made ??= new Intl.Segmenter(...args)).segment(text) }; })";
const EMOJI = String.raw`/^\p{RGI_Emoji}$/v`;

/** Which files under node_modules, a text in them, and its replacement. */
const PATCHES = [
  [
    /\/ink\/build\/renderer\.js$/,
    "import Output from './output.js';",
    `import { RowOutput as Output } from ${INK_OUTPUT};`,
  ],
  [/\/yoga-wasm-base64-esm\.js$/, 'w||"function"!=typeof fetch?', "true?"],
  [
    /\/(string-width\/index|slice-ansi\/tokenize-ansi|ansi-tokenize\/build\/tokenize)\.js$/,
    "new Intl.Segmenter",
    LAZY_SEGMENTER,
  ],
  [/(?<!wrap-ansi)\/node_modules\/string-width\/index\.js$/, EMOJI, `{ test: (text) => ${EMOJI}.test(text) }`],
];

/** The patched source of the file at `path`, or undefined if it has no patch. Throws if a patch no longer fits. */
function patched(path) {
  let source;
  for (const [, text, replacement] of PATCHES.filter(([files]) => files.test(path.replaceAll("\\", "/")))) {
    source ??= readFileSync(path, "utf8");
    if (!source.includes(text)) throw new Error(`${path} no longer holds "${text}". Revise bin/patches.js.`);
    source = source.replace(text, () => replacement);
  }
  return source;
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
