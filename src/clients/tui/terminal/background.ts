// Asks the terminal for the colour of its background. One that does not know the question says nothing.
import type { Shade } from "../text/line.ts";

export const BACKGROUND_QUERY = "\x1b]11;?\x1b\\";

/** `colour` is as in rgb:ffff/ffff/dddd, with one to four digits to a part. */
export function shadeOf(colour: string): Shade {
  const parts = colour.split(/[:/]/).slice(1);
  const [red = 0, green = 0, blue = 0] = parts.map((part) => Number.parseInt(part, 16) / (16 ** part.length - 1));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 0.5 ? "light" : "dark";
}
