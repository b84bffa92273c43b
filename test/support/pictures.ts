// Real pictures, small enough to write down.
import { crc32, deflateSync } from "node:zlib";

function chunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  const framed = Buffer.concat([Buffer.alloc(4), body, Buffer.alloc(4)]);
  framed.writeUInt32BE(data.length);
  framed.writeUInt32BE(crc32(body), framed.length - 4);
  return framed;
}

/** A PNG of one grey pixel, from 0 for black to 255 for white. */
export function png(shade = 0) {
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.from([0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0, 0, 0])),
    chunk("IDAT", deflateSync(Buffer.from([0, shade]))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** The pictures that a request showed the model, in base64. */
export function picturesShown({ body }) {
  return body.messages
    .flatMap(({ content }) => content)
    .flatMap((block) => (block.type === "tool_result" ? block.content : []))
    .flatMap((part) => (part.type === "image" ? part.source.data : []));
}
