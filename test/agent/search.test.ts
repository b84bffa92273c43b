import { expect, test } from "vitest";
import { shownBySearch } from "../../src/agent/tool-output.ts";

test.each([
  ["allow", [true, false, false]],
  ["ask", [true, true, false]],
])(
  "in a folder judged %s, a search never shows a denied file, and an asked one only after approval",
  async (folder, shown) => {
    const isShown = await shownBySearch(folder, { judgeRead: async (path) => path });
    expect(await Promise.all(["allow", "ask", "deny"].map(isShown))).toEqual(shown);
  },
);
