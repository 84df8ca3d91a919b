// MCP's conformance suite: the scenarios that apply to a server with only tools.
//
// The others need sessions, streams, prompts, resources or requests to the client, or a tool that no HTTP
// operation gives: an image and a file in one result, an `x-mcp-header`, or a schema that is listed as written.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { PATIENCE, freeUrl, listen, serve } from "./support.js";

const IN_BOTH = [
  "tools-list",
  "tools-call-simple-text",
  "tools-call-image",
  "tools-call-audio",
  "tools-call-embedded-resource",
  "tools-call-error",
  "dns-rebinding-protection",
];
const SCENARIOS = {
  "2025-11-25": [...IN_BOTH, "server-initialize", "ping"],
  "2026-07-28": [...IN_BOTH, "server-stateless", "server-sse-multiple-streams", "caching", "http-header-validation"],
};
/** Checks within those that need a tool which samples, or prompts and resources. */
const INAPPLICABLE = [
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  "sep-2549-prompts-list-caching-hints",
  "sep-2549-resources-list-caching-hints",
  "sep-2549-resources-templates-list-caching-hints",
];

const MEDIA_TYPES = {
  "/text": "text/plain",
  "/image": "image/png",
  "/audio": "audio/wav",
  "/document": "application/pdf",
};
const api = await listen((request, response) => {
  const type = MEDIA_TYPES[request.url];
  response.writeHead(type ? 200 : 404, { "Content-Type": type ?? "text/plain" }).end("sample");
});

// The suite sends no token.
const open = { subject: "none", allow: ["sample.read"], callers: "anyone", budget: { calls: 1000, window: "1h" } };
const url = await freeUrl();
await serve(url, {
  spec: readFileSync(new URL("conformance.yaml", import.meta.url)),
  settings: { routes: { open }, gateway: { upstream: api.url } },
});

async function checksOf(context, scenario, version) {
  const folder = mkdtempSync(join(tmpdir(), "reach-conformance-"));
  context.after(() => rmSync(folder, { recursive: true }));
  const words = ["server", "--url", `${url}/mcp/open`, "--scenario", scenario, "--spec-version", version, "-o", folder];
  // Its exit code also counts the inapplicable checks.
  await new Promise((resolve) => execFile("node_modules/.bin/conformance", words, resolve));
  const [run] = readdirSync(folder);
  return JSON.parse(readFileSync(join(folder, run, "checks.json")));
}

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  for (const scenario of scenarios) {
    test(`${scenario}, in ${version}`, PATIENCE, async (context) => {
      const checks = await checksOf(context, scenario, version);
      const faults = checks.filter((check) => ["FAILURE", "WARNING"].includes(check.status));
      assert.deepEqual(faults.filter((check) => !INAPPLICABLE.includes(check.id)), []);
      assert.ok(checks.some((check) => check.status === "SUCCESS"));
    });
  }
}
