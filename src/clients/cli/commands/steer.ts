import { UserError } from "../../../base/errors.ts";
import { drive } from "../drive.ts";
import type { CliCommand } from "../invocation.ts";

export const run: CliCommand<{ story?: string }> = (place, [text = ""], { story }) => {
  if (text.trim() === "") throw new UserError("There is nothing to say. Give the text in quotes.");
  return drive(place, { type: "steer", text, story });
};
