// The official MCP clients call tools over HTTP, with a token from a provider that we did not write.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { ClientCredentialsProvider } from "@modelcontextprotocol/sdk/client/auth-extensions.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import { connect, decision } from "./agent.js";
import { AGENT, startShop } from "./shop.js";
import { PATIENCE } from "./support.js";

const VERSIONS = { legacy: "2025-11-25", auto: "2026-07-28" };
const EXPECTED = { tools: ["getOrder", "refund"], order: '{"done":true}', refund: "hold" };
const shop = await startShop();

async function work(client) {
  const listed = await client.listTools();
  const order = await client.callTool({ name: "getOrder", arguments: { id: "SO-1" } });
  const refund = await client.callTool({ name: "refund", arguments: { amount: 2500 } });
  return { tools: listed.tools.map((tool) => tool.name), order: order.content[0].text, refund: decision(refund) };
}

function assertOnlyTheReadWasSent() {
  const [read, ...others] = shop.requests.splice(0);
  assert.deepEqual(others, []);
  assert.equal(read.url, "/orders/SO-1");
  assert.equal(read.headers["reach-subject"], AGENT.id);
  assert.equal(read.headers.authorization, undefined);
}

for (const [mode, version] of Object.entries(VERSIONS)) {
  test(`TypeScript, in ${version}`, PATIENCE, async (context) => {
    const client = await connect(context, shop, mode);
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    assert.deepEqual(await work(client), EXPECTED);
    assertOnlyTheReadWasSent();
  });

  test(`Python, in ${version}`, PATIENCE, async () => {
    const script = fileURLToPath(new URL("client.py", import.meta.url));
    const words = ["-B", script, shop.endpoint.href, shop.issuer, AGENT.id, AGENT.secret, mode];
    const { stdout } = await promisify(execFile)(process.env.PYTHON, words);
    assert.deepEqual(JSON.parse(stdout), { version, ...EXPECTED });
    assertOnlyTheReadWasSent();
  });
}

test("the first TypeScript SDK", PATIENCE, async (context) => {
  const authProvider = new ClientCredentialsProvider({
    clientId: AGENT.id,
    clientSecret: AGENT.secret,
    expectedIssuer: shop.issuer,
    scope: "agent.support",
  });
  const client = new Client({ name: "agent", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(shop.endpoint, { authProvider }));
  context.after(() => client.close());
  assert.deepEqual(await work(client), EXPECTED);
  assertOnlyTheReadWasSent();
});
