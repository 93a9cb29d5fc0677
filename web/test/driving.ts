// What the browser tests share: one browser, and the ways to find things on the page.
import assert from "node:assert/strict";
import { after, type TestContext } from "node:test";
import type { Locator, Page } from "playwright-core";
import { launch, serve } from "./harness";

export const browser = await launch();
after(() => browser.close());

/** Opens the page of a new serve. Any script error, CSP violation or request elsewhere fails the test. */
export async function open(t: TestContext, ...args: string[]) {
  const server = await serve(...args);
  const context = await browser.newContext({
    viewport: { width: 1440, height: 900 },
    ignoreHTTPSErrors: args.includes("--tls-cert"), // the test has made that certificate
    permissions: ["clipboard-read", "clipboard-write"],
  });
  const faults: string[] = [];
  t.after(async () => {
    await context.close();
    await server.stop();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().includes(new URL(server.url).host) || faults.push(request.url()));
  await page.goto(server.url);
  return { page, server, faults };
}

export const button = (within: Page | Locator, name: string | RegExp) => within.getByRole("button", { name, exact: true });
export const field = (within: Page | Locator, name: string) => within.getByLabel(name, { exact: true });
export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const result = (page: Page) => region(page, "Result");
export const rows = (page: Page, list: string) => page.getByRole("listbox", { name: list }).getByRole("option");
export const shows = (within: Page | Locator, text: string | RegExp) => within.getByText(text).first().waitFor();
export const run = (page: Page) => page.keyboard.press("Control+Enter");

/** Goes to a view, and waits for it: the old one stays until the address's change has been heard. */
export async function tab(page: Page, name: string) {
  const link = page.getByRole("navigation", { name: "Views" }).getByRole("link", { name });
  await link.click();
  await link.and(page.locator("[aria-current]")).waitFor();
}

export async function choose(page: Page, list: string, name: string) {
  await field(page, `Search ${list}`).fill(name);
  await rows(page, list).filter({ hasText: name }).first().click();
}

/** Drops files, given by name and text, on the page. */
export async function drop(page: Page, files: Record<string, string>) {
  const dataTransfer = await page.evaluateHandle((given) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(given)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.dispatchEvent("body", "drop", { dataTransfer });
}
