// The stand-in's git server over HTTPS, for tests in which git must log in. Git reaches it through a proxy on loopback.
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createProxy } from "node:http";
import { createServer } from "node:https";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { temporaryFolder } from "./environment.ts";
import { GITHUB_TOKEN } from "./github.ts";

/**
 * Serves the repository of `github` as a private one, and returns the text of a git config that leads there. With
 * `rules.lacks` holding "contents", the token may only read.
 */
export async function gitOverHttps(github, env) {
  const folder = temporaryFolder();
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=github.com -days 2";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });

  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, async (request, response) => {
    const input = await buffer(request);
    const { headers, method, url } = request;
    const login = Buffer.from(headers.authorization?.replace("Basic ", "") ?? "", "base64").toString();
    if (!login.endsWith(`:${GITHUB_TOKEN}`))
      return response.writeHead(401, { "www-authenticate": 'Basic realm="GitHub"' }).end();
    if (url.includes("git-receive-pack") && github.rules.lacks.includes("contents"))
      return response.writeHead(403, { "content-type": "text/plain" }).end("Write access to repository not granted.");

    const [path, query = ""] = url.replace("/acme", "").split("?");
    const { stdout } = spawnSync("git", ["http-backend"], {
      input,
      env: {
        ...env,
        ...{ GIT_PROJECT_ROOT: dirname(github.bare), GIT_HTTP_EXPORT_ALL: "1", REMOTE_USER: "operator" },
        ...{ REQUEST_METHOD: method, PATH_INFO: path, QUERY_STRING: query, CONTENT_TYPE: headers["content-type"] },
        HTTP_CONTENT_ENCODING: headers["content-encoding"],
      },
    });
    const end = stdout.indexOf("\r\n\r\n");
    const type = /^Content-Type: (.*)/im.exec(stdout.subarray(0, end).toString())[1];
    response.writeHead(200, { "content-type": type }).end(stdout.subarray(end + 4));
  });

  // Whatever host is asked for, the tunnel ends at the server above.
  const proxy = createProxy().on("connect", (_request, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  return `[http]\nproxy = http://127.0.0.1:${proxy.address().port}\nsslCAInfo = ${cert}\n`;
}
