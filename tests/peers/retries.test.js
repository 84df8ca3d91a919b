// The official MCP client gives up on a slow write and tries again. The API must get it once.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { DEFAULT_REQUEST_TIMEOUT_MSEC } from "@modelcontextprotocol/sdk/shared/protocol.js";
import { ErrorCode } from "@modelcontextprotocol/sdk/types.js";

const REACH = process.env.REACH;
const PATIENCE = { timeout: 120_000 };
const PAYMENT = { name: "pay", arguments: { amount: 25 } };

const PAY = {
  operationId: "pay",
  "x-agent-capability": { version: 1, enabled: true, scope: "payment.create", risk: { level: "medium" } },
  requestBody: {
    required: true,
    content: { "application/json": { schema: { type: "object", properties: { amount: { type: "integer" } } } } },
  },
};

/** An API that notes each body, and keeps its first answer back until `finish` is called. */
async function slowApi(context) {
  const bodies = [];
  let arrive, finish;
  const arrived = new Promise((resolve) => (arrive = resolve));
  const finished = new Promise((resolve) => (finish = resolve));

  const server = createServer(async (request, response) => {
    bodies.push(await json(request));
    if (bodies.length === 1) {
      arrive();
      await finished;
    }
    response.writeHead(201, { "Content-Type": "application/json" }).end('{"paid":true}');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => {
    server.close();
    server.closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, bodies, arrived, finish };
}

/** A client of `reach serve`, and a way to run other commands in the same project. */
async function gateway(context, upstream) {
  const cwd = mkdtempSync(join(tmpdir(), "reach-peers-"));
  const spec = { openapi: "3.1.0", info: { title: "Payments", version: "1" }, paths: { "/payments": { post: PAY } } };
  const project = { specs: ["openapi.json"], routes: { agent: ["payment.create"] }, gateway: { upstream } };
  writeFileSync(join(cwd, "openapi.json"), JSON.stringify(spec));
  writeFileSync(join(cwd, "reach.yaml"), JSON.stringify(project));

  const client = new Client({ name: "retrying-agent", version: "1" });
  context.after(async () => {
    await client.close();
    rmSync(cwd, { recursive: true });
  });
  const args = ["serve", "--route", "agent", "--subject", "u1"];
  await client.connect(new StdioClientTransport({ command: REACH, args, cwd }));

  const reach = async (...words) => (await promisify(execFile)(REACH, words, { cwd })).stdout;
  return { client, reach };
}

/** The client's own timeout fires, on a clock that moves only once the API has the request. */
async function payAndTimeOut(context, client, api) {
  context.mock.timers.enable();
  const call = client.callTool(PAYMENT);
  await Promise.race([api.arrived, call]);
  context.mock.timers.tick(DEFAULT_REQUEST_TIMEOUT_MSEC);
  context.mock.timers.reset();
  await assert.rejects(call, { code: ErrorCode.RequestTimeout });
}

/** The gateway tells the client nothing of a cancelled call, so only the audit trail shows its end. */
async function outcomeRecorded(context, reach) {
  while (!(await reach("audit", "--format", "jsonl")).includes('"status":201')) {
    context.signal.throwIfAborted();
  }
}

function verdict(result) {
  return [result._meta["acc-reach/decision"], result._meta["acc-reach/reasons"]];
}

test("a write that timed out is not sent again, while it runs or after it ended", PATIENCE, async (context) => {
  const api = await slowApi(context);
  const { client, reach } = await gateway(context, api.url);
  await payAndTimeOut(context, client, api);

  const during = await client.callTool(PAYMENT);
  assert.deepEqual(verdict(during), ["deny", ["in-flight"]]);
  assert.equal(during.isError, true);

  api.finish();
  await outcomeRecorded(context, reach);
  const after = await client.callTool(PAYMENT);
  assert.deepEqual(verdict(after), ["hold", ["already-applied"]]);
  assert.equal(after.isError, true);

  await client.close();
  assert.deepEqual(api.bodies, [PAYMENT.arguments]);
});

test("a write whose answer the client read may be made again", PATIENCE, async (context) => {
  const api = await slowApi(context);
  const { client } = await gateway(context, api.url);
  api.finish();

  assert.deepEqual(verdict(await client.callTool(PAYMENT)), ["allow", ["allowed"]]);
  assert.deepEqual(verdict(await client.callTool(PAYMENT)), ["allow", ["allowed"]]);
  assert.deepEqual(api.bodies, [PAYMENT.arguments, PAYMENT.arguments]);
});
