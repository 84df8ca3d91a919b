// Pages that the real binary writes, and a headless Chromium to open them in.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const REPOSITORY = fileURLToPath(new URL("../..", import.meta.url));
const REACH = process.env.REACH ?? join(REPOSITORY, "target/debug/reach");
const FOLDER = mkdtempSync(join(tmpdir(), "reach-browser-"));
process.on("exit", () => rmSync(FOLDER, { recursive: true }));

export const HOSTILE = "=1+1 </script><img src=x onerror=alert(1)>";

export function launch() {
  const onPath = () => execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath().trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
}

function pageOf(name, projectFile) {
  const file = join(FOLDER, `${name}.html`);
  execFileSync(REACH, ["matrix", "--config", projectFile, "--format", "html", "-o", file], { stdio: "pipe" });
  return pathToFileURL(file).href;
}

export function shopPage() {
  return pageOf("shop", join(REPOSITORY, "fixtures/shop/reach.yaml"));
}

/** 240 tools in 6 scopes, on 50 routes. Every fourth tool writes, and the one assertion fails. */
export function largePage() {
  const paths = {};
  for (let number = 0; number < 240; number += 1) {
    const writes = number % 4 === 0;
    const block = {
      version: 1,
      enabled: true,
      scope: `area${Math.floor(number / 40)}.use`,
      risk: { level: writes ? "high" : "low" },
    };
    const operation = { operationId: `tool${number}x`, summary: HOSTILE, "x-agent-capability": block };
    paths[`/things/n${number}`] = { [writes ? "post" : "get"]: operation };
  }
  const routes = { [HOSTILE]: ["area5.use"] };
  for (let number = 1; number < 50; number += 1) {
    routes[`route${number}x`] = [`area${number % 6}.use`];
  }

  const spec = { openapi: "3.1.0", info: { title: "Large", version: "7" }, paths };
  const assert = [{ name: "Nothing writes", never_sees: { writes: true } }];
  writeFileSync(join(FOLDER, "large.json"), JSON.stringify(spec));
  writeFileSync(join(FOLDER, "reach.yaml"), JSON.stringify({ specs: ["large.json"], routes, assert }));
  return pageOf("large", join(FOLDER, "reach.yaml"));
}

/** The text of the PDF that the browser prints. */
export async function printed(page) {
  const file = join(FOLDER, "printed.pdf");
  await page.pdf({ path: file, format: "A4" });
  return execFileSync("pdftotext", [file, "-"], { encoding: "utf8" });
}
