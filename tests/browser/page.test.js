// The page that `reach matrix --format html` writes, as a reviewer uses it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { HOSTILE, largePage, launch, printed, shopPage } from "./support.js";

const SHOP = shopPage();
const LARGE = largePage();
const browser = await launch();
after(() => browser.close());

/** The test fails if the page throws, opens a dialog, or asks for any other file. */
async function open(context, address, width = 1280) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  await page.goto(address);
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  return page;
}

function rowNames(page) {
  return page.locator("tbody th").evaluateAll((cells) => cells.map((cell) => cell.firstChild.textContent));
}

function row(page, name) {
  return page.locator("tbody tr").filter({ has: page.locator("th", { hasText: name }) });
}

function choose(page, control, value) {
  return page.selectOption(`[name=${control}]`, value);
}

function shows(page, selector, text) {
  return page.locator(selector, { hasText: text }).first().waitFor({ timeout: 5000 });
}

test("it names the API, has a legend, and tells the three kinds of approval apart", async (context) => {
  const page = await open(context, SHOP);
  await shows(page, "h1", "Shop API, version 1.4");
  await shows(page, "#legend", "some calls run without approval");
  await shows(page, "#matrix .tags", "money");

  const looks = new Set();
  for (const [tool, words] of [
    ["changeAddress", "Never held"],
    ["createRefundRequest", "Sometimes held"],
    ["payRefund", "Always held"],
  ]) {
    assert.match(await row(page, tool).innerText(), /writes/);
    const cell = row(page, tool).locator("td", { hasText: words });
    looks.add(await cell.evaluate((node) => getComputedStyle(node).backgroundColor));
  }
  assert.equal(looks.size, 3);
});

test("a write that is never held does not look like a read, and all of the shop's routes fit", async (context) => {
  const page = await open(context, SHOP);
  const colourOf = (tool) => row(page, tool).locator("td.never").first().evaluate((it) => getComputedStyle(it).color);
  assert.notEqual(await colourOf("changeAddress"), await colourOf("getStock"));
  assert.match(await row(page, "changeAddress").innerText(), /needs a subject/);
  assert.ok(await page.locator("#scroller").evaluate((it) => it.scrollWidth <= it.clientWidth));

  await page.click("nav a:last-child");
  await page.locator("#assertions summary", { hasText: "money" }).click();
  await shows(page, "#assertions details[open]", "payRefund");
});

test("high risk that can run without approval is the refund", async (context) => {
  const page = await open(context, SHOP);
  await choose(page, "risk", "high");
  await choose(page, "show", "unapproved");
  assert.deepEqual(await rowNames(page), ["createRefundRequest"]);

  await row(page, "createRefundRequest").locator("td.sometimes").click();
  await shows(page, "#explanation", 'if amount > 1000, or unless reason in ["damaged","late","wrong_item"]');
});

test("a link opens the same view, and Back and Forward keep controls and table in step", async (context) => {
  const page = await open(context, SHOP);
  await choose(page, "label", "money");
  await page.locator("[name=q]").pressSequentially("payout");
  assert.deepEqual(await rowNames(page), ["createPayout"]);

  const other = await open(context, await page.locator("#link").evaluate((link) => link.href));
  assert.deepEqual(await rowNames(other), ["createPayout"]);
  assert.equal(await other.inputValue("[name=label]"), "money");

  await page.goBack();
  await shows(page, "#count", /^3 of/);
  assert.equal(await page.inputValue("[name=q]"), "");
  await page.goForward();
  await shows(page, "#count", /^1 of/);

  await page.goto("about:blank");
  await page.goBack();
  assert.equal(await page.inputValue("[name=q]"), "payout");
  assert.deepEqual(await rowNames(page), ["createPayout"]);
});

test("a link with a filter that the page lacks says so", async (context) => {
  const page = await open(context, `${SHOP}#route=gone`);
  await shows(page, "#ignored", "gone");
});

test("the export has the filtered view, and no formula", async (context) => {
  const page = await open(context, `${LARGE}#q=tool239x&show=visible`);
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#export")]);
  const lines = readFileSync(await download.path(), "utf8").trim().split("\r\n");
  assert.equal(lines.length, 1 + 9);
  assert.ok(lines.some((line) => line.startsWith(`"'${HOSTILE}","tool239x"`)), lines.join("\n"));
});

test("printing gives every row and every route", async (context) => {
  const page = await open(context, LARGE);
  const text = await printed(page);
  assert.equal(new Set(text.match(/\/things\/n\d+/g)).size, 240);
  assert.match(text, /tool239x[^]*route47x[^]*Assertions/);
  for (let number = 1; number < 50; number += 1) {
    assert.ok(text.split("Assertions")[0].includes(`route${number}x`), `route ${number}`);
  }
  assert.equal(await page.getAttribute("#matrix", "role"), "grid");
});

test("a filter changes no scope's size or risk, and a scope lists all of its tools", async (context) => {
  const page = await open(context, `${LARGE}#view=scopes&risk=low`);
  assert.match(await row(page, "area0.use").innerText(), /40 tools[^]*high risk/);
  await row(page, "area0.use").locator("th").click();
  assert.equal(await page.locator("#explanation li").count(), 40);
});

test("one tool's routes among fifty need no scrolling", async (context) => {
  const page = await open(context, LARGE);
  await row(page, "tool0x").locator("th").click();
  await shows(page, "#explanation", "route48x");
  await shows(page, "#explanation", "Hidden from 42 other routes");
  assert.equal(await page.locator("img").count(), 0);
});

test("arrow keys move the focus, which stays clear of the pinned column", async (context) => {
  const page = await open(context, LARGE);
  await row(page, "tool0x").locator("th").click();
  const place = () =>
    page.evaluate(() => {
      const cell = document.activeElement;
      const box = cell.getBoundingClientRect();
      const isInSight = [box.left + 3, box.right - 3].every((x) => {
        return cell.contains(document.elementFromPoint(x, box.top + 3));
      });
      return { row: cell.parentElement.rowIndex, column: cell.cellIndex, isInSight };
    });

  await page.keyboard.press("End");
  await page.keyboard.press("ArrowDown");
  assert.deepEqual(await place(), { row: 2, column: 51, isInSight: true });
  for (let column = 50; column > 40; column -= 1) {
    await page.keyboard.press("ArrowLeft");
    assert.deepEqual(await place(), { row: 2, column, isInSight: true });
  }
  await page.keyboard.press("Control+End");
  assert.deepEqual(await place(), { row: 240, column: 51, isInSight: true });
});

test("a filter clears the explanation and scrolls back", async (context) => {
  const page = await open(context, LARGE);
  await row(page, "tool60x").locator("td").last().click();
  await shows(page, "#explanation", "tool60x");

  await choose(page, "effect", "reads");
  assert.doesNotMatch(await page.innerText("#explanation"), /tool60x/);
  const offsets = await page.locator("#scroller").evaluate((node) => [node.scrollLeft, node.scrollTop]);
  assert.deepEqual(offsets, [0, 0]);
});

test("at 375 px each row names its routes, and nothing is wider than the window", async (context) => {
  for (const view of ["tools", "scopes", "routes", "assertions"]) {
    const page = await open(context, `${SHOP}#view=${view}`, 375);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, view);
  }
  const page = await open(context, `${SHOP}#q=createRefundRequest`, 375);
  const text = await row(page, "createRefundRequest").innerText();
  assert.match(text, /Sometimes held\s*customer-service[^]*"wrong_item"/);
});

test("each route's rules and each assertion's result can be read", async (context) => {
  const page = await open(context, SHOP);
  await page.getByRole("link", { name: "Routes (4)" }).click();
  await shows(page, "#routes", "deny_unless amount <= 50000");
  await page.getByRole("link", { name: "Assertions (3)" }).click();
  await shows(page, "#assertions h3", "Proved Private data has no way out");

  const failing = await open(context, LARGE);
  await failing.getByRole("link", { name: "1 of 1 assertion failed" }).click();
  await shows(failing, "#assertions", "it sees tool0x");
});
