// The browser that `init` gives QA: Playwright's MCP server, driving the user's own Chromium.

import { programOnPath } from "../../base/files.ts";
import { inline } from "../../base/yaml/render.ts";

/** The release that our tests drive. */
export const PLAYWRIGHT_MCP = "@playwright/mcp@0.0.86";

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"];
const ON_MACOS = ["Chromium", "Google Chrome"];

/** What it takes to use a page. The other tools would cost as many tokens again in each request. */
const TOOLS = [
  "navigate snapshot click type press_key select_option hover",
  "handle_dialog file_upload wait_for resize take_screenshot console_messages",
].map((row) => row.split(" ").map((name) => `browser_${name}`));

/** Returns the path of the user's Chromium or Chrome, if there is one. */
export function findChromium(PATH = ""): string | undefined {
  return [
    ...PROGRAMS.map((name) => programOnPath(name, PATH)),
    ...ON_MACOS.map((name) => programOnPath(name, `/Applications/${name}.app/Contents/MacOS`)),
  ].find(Boolean);
}

/** Returns the lines of ralph.yaml that give QA that browser. */
export function browserSettings(chromium: string): string {
  // Chromium's own sandbox refuses to run as root.
  const own = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const args = [
    "--yes",
    PLAYWRIGHT_MCP,
    "--headless",
    "--isolated",
    "--codegen",
    "none",
    ...own,
    "--executable-path",
    chromium,
  ];
  return [
    "mcp:",
    "  browser:",
    "    command: npx",
    `    args: ${inline(args)}`,
    `    tools: [${TOOLS.map((row) => row.join(", ")).join(",\n      ")}]`,
    "roles:",
    "  qa-expert: { mcp: [browser] }",
  ].join("\n");
}
