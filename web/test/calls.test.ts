// Calls belong to serve: any tab can follow and cancel one, and every view says truly how it ended.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { button, choose, field, open, result, rows, run, shows, tab } from "./driving";
import { slow } from "./harness";

/** Calls a tool as a script would, and resolves with its answer. */
async function callByApi(serveUrl: string, name: string) {
  const url = new URL(serveUrl);
  url.pathname = "/api/v1/targets/slow/ops/tools.call";
  const response = await fetch(url, { method: "POST", body: JSON.stringify({ name }) });
  return response.text();
}

async function start(page: Page, tool: string) {
  await choose(page, "tools", tool);
  await page.getByRole("heading", { name: tool, exact: true }).waitFor();
  await run(page);
}

const badge = (page: Page, status: string) => result(page).locator(".toolbar").getByText(status, { exact: true }).waitFor();

/** Checks the status of the only call in History, and again once that is opened in its form. */
async function historySays(page: Page, status: string) {
  await tab(page, "History");
  await rows(page, "History").getByText(status, { exact: true }).click();
  await shows(result(page), "from the log");
  await badge(page, status);
}

test("a running call opened from History shows its progress, and then its result", async (t) => {
  const { page, server } = await open(t, "--target", slow);
  await choose(page, "tools", "hold");
  await field(page, "note").fill("first");
  await run(page);
  await shows(result(page), "1 of 4");
  await button(page, "Clear").click();
  await tab(page, "History");
  await rows(page, "History").getByText("running").click();
  await shows(result(page), "1 of 4");
  await button(result(page), "Cancel").waitFor();
  assert.equal(await field(page, "note").inputValue(), "first");
  await callByApi(server.url, "release");
  await shows(result(page), "released");
  await badge(page, "ok");
});

test("a new tab shows a running call, and its Cancel ends it for both", async (t) => {
  const { page } = await open(t, "--target", slow);
  await start(page, "hold");
  await shows(result(page), "1 of 4");
  const other = await page.context().newPage();
  await other.goto(page.url());
  await shows(result(other), "1 of 4");
  await shows(result(other), "started elsewhere");
  await button(result(other), "Cancel").click();
  await badge(other, "cancelled");
  await badge(page, "cancelled");
});

test("a script's call does not take the place of a result, but can be shown and cancelled", async (t) => {
  const { page, server } = await open(t, "--target", slow);
  await start(page, "hold");
  await shows(result(page), "1 of 4");
  await callByApi(server.url, "release");
  await badge(page, "ok");
  const answer = callByApi(server.url, "hold");
  await shows(page, "Another call of this is running.");
  await shows(result(page), "released");
  await button(page, "Show it").click();
  await button(result(page), "Cancel").click();
  await badge(page, "cancelled");
  assert.match(await answer, /"code":"cancelled"/);
});

test("a failed request for the outcome is tried again", async (t) => {
  const { page, server } = await open(t, "--target", slow);
  await page.route("**/runs/*", (route) => route.abort());
  await start(page, "hold");
  await shows(result(page), "1 of 4");
  await callByApi(server.url, "release");
  await button(result(page), "Cancel").waitFor({ state: "detached" });
  await shows(result(page), "did not answer");
  await page.unroute("**/runs/*");
  await shows(result(page), "released");
});

test("a cancelled task reads cancelled", async (t) => {
  const { page } = await open(t, "--target", slow);
  await start(page, "task");
  await shows(result(page), "grinding");
  await button(result(page), "Cancel").click();
  await badge(page, "cancelled");
  await historySays(page, "cancelled");
});

test("a timeout reads timeout", async (t) => {
  const { page } = await open(t, "--target", slow, "--timeout-ms", "4000");
  await start(page, "hold");
  await badge(page, "timeout");
  await historySays(page, "timeout");
  await shows(result(page), "did not answer tools/call within 4s");
});

test("a call cancelled in its question reads cancelled", async (t) => {
  const { page } = await open(t, "--target", "demo");
  await choose(page, "tools", "refund_order");
  await field(page, "id").fill("ord_7f3a91c2");
  await run(page);
  await shows(page.getByRole("dialog"), "Refund 189.50");
  await page.keyboard.press("Escape");
  await button(result(page), "Cancel").click();
  await badge(page, "cancelled");
  await historySays(page, "cancelled");
});

test("a name that is not listed, and arguments that were sent anyway, are pointed out", async (t) => {
  const { page } = await open(t, "--target", "demo");
  await field(page, "Search tools").fill("search_prod");
  await page.keyboard.press("Enter");
  await button(page, /^Run/).click();
  await button(page, /^Send anyway/).click();
  await shows(result(page), "The arguments did not match the schema");
  await field(page, "Search tools").fill("list_ordres");
  await button(page, "Use it as a name").click();
  await page.getByRole("heading", { name: "list_ordres" }).waitFor();
  await run(page);
  await badge(page, "protocol error");
  await shows(result(page), 'did you mean "list_orders"?');
});
