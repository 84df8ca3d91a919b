// Loopback servers, and the real binary as a service between them.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

export const REACH = process.env.REACH;
export const PATIENCE = { timeout: 120_000 };

/** A server on a free port, which lasts as long as the file's tests. */
export async function listen(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  after(() => {
    server.close();
    server.closeAllConnections();
  });
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** The URL of a port that is free now. The issuer must know the gateway's before that starts. */
export async function freeUrl() {
  const { server, url } = await listen();
  await once(server.close(), "close");
  return url;
}

/** Follows what a process writes. `next(pattern)` waits for the next match. */
export function follow(child, stream) {
  let unread = "";
  stream.setEncoding("utf8").on("data", (text) => (unread += text));
  const ended = once(child, "close").then(() => "ended");

  return async function next(pattern) {
    while (!pattern.test(unread)) {
      if ((await Promise.race([once(stream, "data"), ended])) === "ended") {
        throw new Error(`it ended without ${pattern}:\n${unread}`);
      }
    }
    const match = unread.match(pattern);
    unread = unread.slice(match.index + match[0].length);
    return match;
  };
}

export async function serve(url, project) {
  const cwd = mkdtempSync(join(tmpdir(), "reach-service-"));
  writeFileSync(join(cwd, "openapi.yaml"), project.spec);
  writeFileSync(join(cwd, "reach.yaml"), JSON.stringify({ specs: ["openapi.yaml"], ...project.settings }));

  const gateway = spawn(REACH, ["serve", "--http", new URL(url).host], { cwd });
  after(() => {
    gateway.kill("SIGKILL");
    rmSync(cwd, { recursive: true, maxRetries: 5 });
  });
  await follow(gateway, gateway.stderr)(/Listening on/);
}
