// Encrypts and authenticates all that the hive sends. Workers run the commands that they are sent, so nothing goes unsealed.

import { createCipheriv, createDecipheriv, createHmac, randomBytes } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { EXIT, UserError, unlessItFails } from "../base/errors.ts";
import type { Environment } from "../process/child.ts";

export const KEY_VARIABLE = "RALPH_HIVE_KEY";
const SHORTEST_KEY = 32;
const CIPHER = "aes-256-gcm";
const NONCE = 12;
const TAG = 16;

export class Seal {
  private readonly key: Buffer;

  /** Takes the key of the hive `name` from the environment. */
  constructor(env: Environment, name: string) {
    const secret = env[KEY_VARIABLE]?.trim() ?? "";
    if (secret.length < SHORTEST_KEY) {
      const fault = secret ? `has fewer than ${SHORTEST_KEY} characters` : "is not set";
      const remedy = "Make one with `openssl rand -hex 32`, and export it for the loop and for every worker.";
      throw new UserError(`The hive's key, ${KEY_VARIABLE}, ${fault}. ${remedy}`, EXIT.failed);
    }
    this.key = createHmac("sha256", secret).update(`ralph-tui hive ${name}`).digest();
  }

  /** Seals plain data. It can be opened only for the same `purpose`, so no message can be passed off as another. */
  close(purpose: string, value: unknown): string {
    const nonce = randomBytes(NONCE);
    const cipher = createCipheriv(CIPHER, this.key, nonce).setAAD(Buffer.from(purpose));
    const body = [cipher.update(deflateRawSync(JSON.stringify(value), { level: 1 })), cipher.final()];
    return Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString("base64");
  }

  /** Returns what was sealed, or undefined for anything that was not, with this key and for this purpose. */
  open<T>(purpose: string, sealed: unknown): T | undefined {
    if (typeof sealed !== "string") return undefined;
    return unlessItFails(() => {
      const bytes = Buffer.from(sealed, "base64");
      const cipher = createDecipheriv(CIPHER, this.key, bytes.subarray(0, NONCE), { authTagLength: TAG });
      cipher.setAAD(Buffer.from(purpose)).setAuthTag(bytes.subarray(NONCE, NONCE + TAG));
      const packed = Buffer.concat([cipher.update(bytes.subarray(NONCE + TAG)), cipher.final()]);
      return JSON.parse(inflateRawSync(packed).toString());
    });
  }

  /** Returns a short name for `text` that only holders of the key arrive at. */
  fingerprint(text: string): string {
    return createHmac("sha256", this.key).update(text).digest("hex").slice(0, 12);
  }
}
