// The one way out to the network. undici is slow to load, so import this file only where a request is about to be made.
import { EnvHttpProxyAgent, fetch } from "undici";
import { EXIT, UserError } from "./errors.ts";

export const PROXY_REMEDY = "Write HTTPS_PROXY and HTTP_PROXY as http://HOST:PORT, or http://USER:PASSWORD@HOST:PORT.";

export interface Network {
  fetch: typeof globalThis.fetch;
  /** Ends the connections that are kept for reuse. */
  close(): Promise<void>;
}

/** Returns a `fetch` that obeys HTTPS_PROXY, HTTP_PROXY and NO_PROXY. Throws a UserError if a proxy's address is none. */
export function openNetwork(): Network {
  try {
    // Callers have time limits of their own. Many proxies open a tunnel only for https.
    const dispatcher = new EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0, proxyTunnel: false });
    // Node's types for fetch are those of an older undici.
    const request = fetch as unknown as (input: unknown, init: object) => Promise<Response>;
    return { fetch: (input, init) => request(input, { ...init, dispatcher }), close: () => dispatcher.destroy() };
  } catch {
    // The error would quote the address, with its password.
    throw new UserError(`A proxy variable holds no usable address. ${PROXY_REMEDY}`, EXIT.failed);
  }
}
