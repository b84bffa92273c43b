// Reads a list that GraphQL gives in pages.

import * as z from "zod";
import type { Gh } from "./gh.ts";

const pageOf = <T>(node: z.ZodType<T>) =>
  z.object({
    nodes: z.array(node.nullable()),
    pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  });
type Page<T> = z.infer<ReturnType<typeof pageOf<T>>>;

/**
 * Describes a paged list in an object of the type `owner`: its GraphQL selection, its schema, and how to read all its
 * pages. `fields` may use `$request`, the id of a pull request. `filter` holds further arguments.
 */
export function pagedList<T>(owner: string, field: string, fields: string, node: z.ZodType<T>, filter = "") {
  const selection = (after = "") =>
    `${field}(first: 50${filter && `, ${filter}`}${after}) { pageInfo { hasNextPage endCursor } nodes { ${fields} } }`;
  const declared = fields.includes("$request") ? ", $request: ID!" : "";
  const more = `query More($id: ID!, $after: String${declared}) { node(id: $id) { ... on ${owner} { page: ${selection(", after: $after")} } } }`;
  const shape = pageOf(node);
  const More = z.object({ node: z.object({ page: shape }) });

  /** Returns the entries of the page `first`, and of all that follow it in the object `id`. */
  async function whole(gh: Gh, id: string, first: Page<T>, request?: string): Promise<T[]> {
    const nodes = [...first.nodes];
    for (let { pageInfo } = first; pageInfo.hasNextPage; ) {
      const { node } = await gh.graphql(more, { id, after: pageInfo.endCursor, request }, More);
      nodes.push(...node.page.nodes);
      pageInfo = node.page.pageInfo;
    }
    return nodes.filter((node) => node !== null);
  }
  return { selection: selection(), shape, whole };
}
