import assert from "node:assert/strict";
import { test } from "node:test";
import { button, choose, field, open, region, result, rows, run, shows, tab } from "./driving";
import { awkward } from "./harness";

// The Go test serves these two, of which the second registers no clients.
const { PROTECTED = "", UNREGISTERED = "" } = process.env;

test("Diagnose names a broken rule, and leads to its frame", async (t) => {
  const { page } = await open(t, "--target", awkward);
  await rows(page, "tools").first().waitFor();
  await page.keyboard.press("9");
  await button(page, "Run the checks").click();
  const broken = region(page, "Checks").getByRole("listitem").filter({ hasText: "Awkward server starting" });
  await shows(broken, /^fail$/);
  await shows(region(page, "Auth"), "A server on stdio has no sign-in");

  await broken
    .getByRole("link", { name: /^Frame #/ })
    .first()
    .click();
  await shows(region(page, "Frame"), "Awkward server starting");
  await page.goBack();
  await shows(broken, /^fail$/);
  await page.reload();
  await shows(broken, /^fail$/);
  await shows(rows(page, "Wire"), /^probe$/);
});

test("a 401 offers sign-in, and a missing scope offers it again", async (t) => {
  const { page } = await open(t, "--target", PROTECTED);
  await shows(page, "Signing in may help");
  let signIns = 0;
  await page.route("**/sign-in", (route) => {
    signIns++;
    return route.continue();
  });
  await button(page, "Sign in").dblclick({ delay: 60 });
  await choose(page, "tools", "whoami");
  await run(page);
  await shows(result(page), /and may read$/);
  assert.equal(signIns, 1);
  assert.doesNotMatch(await rows(page, "Wire").last().innerText(), /access[A-Z2-7]{20}/);

  await choose(page, "tools", "write");
  await run(page);
  await button(page, "Sign in").click();
  await button(page, "Sign in").waitFor({ state: "detached" });
  await page.getByText("Waiting for you").waitFor({ state: "detached" });
  await run(page);
  await shows(result(page), /and may .*write/);

  await tab(page, "Diagnose");
  await button(page, "Run the checks").click();
  await shows(region(page, "Auth"), "the server accepts the saved login");
});

test("where no client can register, sign-in says so, takes a client id, and finishes from a pasted address", async (t) => {
  const { page } = await open(t, "--target", UNREGISTERED);
  await button(page, "Sign in").click();
  await shows(page.getByRole("alert"), "Signing in failed");

  await page.evaluate(() => Object.assign(window, { open: () => null })); // as a pop-up blocker does
  await button(page, "Options…").click();
  await page.getByLabel("Client id").fill("my-app");
  await page.keyboard.press("Enter");
  const visit = await page.getByRole("link", { name: /^sign in at/ }).getAttribute("href");
  const ended = (await fetch(visit ?? "", { redirect: "manual" })).headers.get("Location");
  await button(page, "Paste address…").click();
  await field(page, "Address").fill(ended ?? "");
  await page.keyboard.press("Enter");
  await shows(rows(page, "tools"), "whoami");
});
