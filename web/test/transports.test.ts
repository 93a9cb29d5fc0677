// The page over what lies between it and a server: HTTP, TLS, and a serve that is restarted.
import assert from "node:assert/strict";
import { test } from "node:test";
import { button, choose, field, open, result, rows, run, shows, tab } from "./driving";
import { httpServer, serve } from "./harness";
import { mirror, object, string } from "./mirror";

// The Go test has made these.
const { TLS_CERT = "", TLS_KEY = "" } = process.env;

test("over HTTP a question takes the focus and is answered, and a call shows progress and is cancelled", async (t) => {
  const server = await httpServer(t);
  const { page } = await open(t, "--target", server.url);
  await button(page, /^Run/).click();
  await page.getByRole("dialog").locator("textarea:focus").waitFor();
  await page.keyboard.type("Ada");
  await page.keyboard.press("Enter");
  await shows(result(page), "accept Ada");

  await choose(page, "tools", "grind");
  await page.getByRole("heading", { name: "grind" }).waitFor();
  await run(page);
  await shows(result(page), "1 of 4");
  await button(result(page), "Cancel").click();
  await shows(result(page), "The call was cancelled");
  assert.equal(await server.nextLine(), "cancelled");
});

test("over TLS the page calls a tool, and its socket follows the wire", async (t) => {
  const { target } = mirror(t, { echo: object({ text: string }) });
  const { page } = await open(t, "--target", target, "--tls-cert", TLS_CERT, "--tls-key", TLS_KEY);
  assert.match(page.url(), /^https:/);
  await field(page, "text").fill("sealed");
  await run(page);
  await shows(result(page), 'got {"text":"sealed"}');
  await shows(rows(page, "Wire"), 'got {"text":"sealed"}');
});

test("a page outlasts a restart of serve with its form, and passes nothing to another server", async (t) => {
  const schemas = { echo: object({ text: string }) };
  const { target } = mirror(t, schemas);
  const { page, server } = await open(t, "--target", target, "--session-token", "fixed");
  const restart = async (old: typeof server, ...args: string[]) => {
    await old.stop();
    await shows(page, "The inspector has stopped");
    const next = await serve("--bind", new URL(server.url).host, ...args);
    t.after(next.stop);
    await page.getByText("The inspector has stopped").waitFor({ state: "detached" });
    return next;
  };
  await field(page, "text").fill("before");
  await run(page);
  await rows(page, "Wire").filter({ hasText: "got" }).click();
  await button(page, "Close frame").waitFor();

  const second = await restart(server, "--target", target, "--session-token", "fixed");
  await shows(result(page), "No result yet");
  assert.equal(await field(page, "text").inputValue(), "before");
  assert.equal(await button(page, "Close frame").count(), 0);
  await tab(page, "History");
  await shows(page, "No calls yet");
  await tab(page, "Tools");
  await button(page, /^Run/).click();
  await shows(result(page), 'got {"text":"before"}');

  const third = await restart(second, "--target", mirror(t, schemas).target, "--session-token", "fixed");
  assert.equal(await field(page, "text").inputValue(), "");
  await restart(third);
  await shows(page, "This page's token is out of date");
});
