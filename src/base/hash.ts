import { createHash } from "node:crypto";

/** Returns the SHA-256 of `content` in hexadecimal, or the first `digits` of that. */
export function sha256(content: string | Buffer, digits?: number): string {
  return createHash("sha256").update(content).digest("hex").slice(0, digits);
}
