// Pictures as they travel: in base64, in one of the four formats that models and browsers both take.
import { mapStrings } from "./secrets.ts";

/** Each format, with how its files begin. */
const FORMATS = {
  png: /^\x89PNG\r\n/,
  jpeg: /^\xff\xd8\xff/,
  gif: /^GIF8[79]a/,
  webp: /^RIFF.{4}WEBP/s,
};
const SIGNATURE_BYTES = 12;
const STARTS_AS_BASE64 = /^[A-Za-z0-9+/]{64}/;

export type PictureFormat = keyof typeof FORMATS;

export interface Picture {
  format: PictureFormat;
  /** In base64. */
  data: string;
}

/** Returns the picture that `bytes` hold. It goes by their content, since a name or a server's word may be wrong. */
export function pictureOf(bytes: Buffer): Picture | undefined {
  const start = bytes.toString("latin1", 0, SIGNATURE_BYTES);
  const format = (Object.keys(FORMATS) as PictureFormat[]).find((name) => FORMATS[name].test(start));
  return format && { format, data: bytes.toString("base64") };
}

/** Names a picture where only text can stand, as "[png picture, 34 kB]". */
export function pictureInWords({ format, data }: Picture): string {
  return `[${format} picture, ${Math.ceil(Buffer.byteLength(data, "base64") / 1000)} kB]`;
}

/** A copy of plain data in which every picture, under whichever key, is only named. */
export function withoutPictures<T>(value: T): T {
  return mapStrings(value, (text) => {
    const start = STARTS_AS_BASE64.exec(text)?.[0];
    const picture = start && pictureOf(Buffer.from(start, "base64"));
    return picture ? pictureInWords({ ...picture, data: text }) : text;
  });
}
