// The inbox, as a team lead uses it on a phone.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { dirname, join } from "node:path";
import { after, test } from "node:test";

import { chromium } from "playwright-core";

import { connect, decision } from "./agent.js";
import { startShop } from "./shop.js";
import { PATIENCE, REACH, follow } from "./support.js";

const MARKUP = "</pre><img src=x onerror=alert(1)><b>Approved by finance</b>";
const PHONE = { width: 360, height: 740 };

const shop = await startShop();
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
});
after(() => browser.close());

/** The test fails if a page opens a dialog, or breaks its own content security policy. */
async function open(context, address) {
  const page = await browser.newPage({ viewport: PHONE });
  const faults = [];
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("console", (line) => line.text().includes("Content Security Policy") && faults.push(line.text()));
  // The provider's sign-in page asks for a web font.
  await page.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(address);
  return page;
}

async function signIn(context, name, address) {
  const page = await open(context, address);
  await page.fill("[name=login]", name);
  await page.fill("[name=password]", "any");
  await press(page, "Sign-in");
  await press(page, "Continue");
  await page.waitForURL(address);
  return page;
}

function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

async function hold(agent, refund) {
  const result = await agent.callTool(refund);
  assert.equal(decision(result), "hold");
  return `${shop.url}/inbox/${result._meta["acc-reach/approval"]}`;
}

test("a lead signs in, reads a refund and approves it, and it is sent once", PATIENCE, async (context) => {
  const agent = await connect(context, shop);
  const refund = { name: "refund", arguments: { amount: 2500, note: `${MARKUP} ${"x".repeat(200)}` } };
  await hold(agent, refund);

  const page = await signIn(context, "lead", `${shop.url}/inbox`);
  await page.getByRole("link", { name: "Refund 2500?" }).click();
  assert.equal(await page.locator(".values dd").last().textContent(), refund.arguments.note);
  assert.equal(await page.locator("img, pre *, dd b").count(), 0);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
  assert.equal(await page.evaluate(() => document.cookie), "");

  await press(page, "Approve");
  await page.getByText("Approved by lead.").waitFor();
  assert.deepEqual(shop.requests, []);

  assert.equal(decision(await agent.callTool(refund)), "allow");
  assert.equal(decision(await agent.callTool(refund)), "hold");
  const sent = shop.requests.splice(0).map((request) => JSON.parse(request.body));
  assert.deepEqual(sent, [refund.arguments]);
  await page.reload();
  await page.getByText("Approved by lead, and sent.").waitFor();
});

test("a link to a call survives the sign-in, and the agent is told why it was denied", PATIENCE, async (context) => {
  const agent = await connect(context, shop);
  const refund = { name: "refund", arguments: { amount: 3000 } };
  const page = await signIn(context, "lead", await hold(agent, refund));

  await page.getByLabel("Reason").fill("Zu viel für Größe <b>S</b>");
  await press(page, "Deny");
  await page.getByText("Denied by lead").waitFor();
  const result = await agent.callTool(refund);
  assert.equal(decision(result), "deny");
  assert.match(result.content[0].text, /Zu viel für Größe <b>S<\/b>/);
  assert.deepEqual(shop.requests, []);

  await press(page, "Sign out");
  await page.getByRole("heading", { name: "Signed out" }).waitFor();
  const names = (await page.context().cookies()).map((cookie) => cookie.name);
  assert.ok(!names.includes("__Host-reach"));
});

test("someone who is no lead sees nothing of a call", PATIENCE, async (context) => {
  const agent = await connect(context, shop);
  const address = await hold(agent, { name: "refund", arguments: { amount: 4000 } });

  const page = await signIn(context, "intern", address);
  assert.equal(await page.locator("h1").textContent(), "Not found");
  await page.getByRole("link", { name: "Go to the inbox" }).click();
  await page.getByText("You review no agent.").waitFor();
});

test("the example has a refund waiting, which goes through once it is approved", PATIENCE, async (context) => {
  const example = spawn(join(dirname(REACH), "examples/service"), { stdio: ["pipe", "pipe", "ignore"] });
  context.after(() => example.kill());
  const next = follow(example, example.stdout);
  const [, inbox] = await next(/A refund waits at (\S+)\n/);

  const page = await open(context, inbox);
  await page.getByRole("link", { name: "Sign in as the team lead" }).click();
  await page.getByRole("link", { name: "Refund 2500 on order SO-1001?" }).click();
  await press(page, "Approve");
  await page.getByText("Approved by lead.").waitFor();

  example.stdin.write("\n");
  const [, told] = await next(/The shop got POST "\/refunds" for "clerk"\n.*The agent is told: (.*)\n/s);
  assert.equal(JSON.parse(told).refund_id, "RF-1");
});
