// Pictures in an agent's messages. They come only in tool results, whose text names each of them.
import type Anthropic from "@anthropic-ai/sdk";
import { sum } from "../../base/collections.ts";
import type { Picture } from "../../base/pictures.ts";

type Block = Anthropic.ContentBlockParam;

/** About what the largest picture costs, once the provider has scaled it down. */
export const TOKENS_PER_PICTURE = 1600;
/** The API takes 32 MB in a request, and beyond 20 pictures only small ones. */
const MOST = { pictures: 20, bytes: 24_000_000 };

export function pictureBlock({ format, data }: Picture): Anthropic.ImageBlockParam {
  return { type: "image", source: { type: "base64", media_type: `image/${format}`, data } };
}

/** The pictures in some blocks, in base64. */
export function picturesIn(blocks: Block[]): string[] {
  return blocks
    .flatMap((block) => (block.type === "tool_result" && Array.isArray(block.content) ? block.content : []))
    .flatMap((part) => (part.type === "image" && part.source.type === "base64" ? part.source.data : []));
}

/** Whether one request cannot carry so many. */
export function areTooMany(pictures: string[]): boolean {
  return pictures.length > MOST.pictures || sum(pictures.map(({ length }) => length)) > MOST.bytes;
}

/** The blocks with text alone in their tool results. `note` follows where a picture was. */
export function textOnly(blocks: Block[], note = ""): Block[] {
  return blocks.map((block) => {
    if (block.type !== "tool_result" || !Array.isArray(block.content)) return block;
    const texts = block.content.flatMap((part) => (part.type === "text" ? part.text : []));
    return { ...block, content: [...texts, note].join("\n").trimEnd() };
  });
}
