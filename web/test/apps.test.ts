// MCP Apps. The app is app-server.mjs's, and all that it is pointed at is a loopback server that the test has started.
import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import type { Frame, Page } from "playwright-core";
import { button, choose, field, open, region, result, rows, run, shows, tab } from "./driving";

// The Go test has made these.
const { TLS_CERT = "", TLS_KEY = "" } = process.env;

type Answer = { error?: { code: number; message: string; data?: unknown }; structuredContent?: unknown; [key: string]: unknown };
/** The app's own functions. */
declare function ask(method: string, params: object): Promise<Answer>;
declare function post(message: object): void;

const probe = (meta: object = {}, revision = "2025-11-25") =>
  JSON.stringify({
    name: "probe",
    command: process.execPath,
    args: [join(import.meta.dirname, "app-server.mjs"), JSON.stringify(meta), revision],
  });

/** Returns the app's frame, once that shows some text. */
async function appShowing(page: Page, text: string) {
  const shown = region(page, "App").frameLocator("iframe").frameLocator("iframe").getByText(text);
  const frame = await (await shown.elementHandle()).ownerFrame();
  assert.ok(frame);
  return frame;
}

async function runShow(page: Page, city: string) {
  await field(page, "city").fill(city);
  await run(page);
  return appShowing(page, `input {"city":"${city}"}`);
}

const asks = (app: Frame, method: string, params: object) =>
  app.evaluate((sent) => ask(sent.method, sent.params), { method, params });
const calls = (app: Frame, name: string) => asks(app, "tools/call", { name });
const showAppWire = (page: Page) => button(page.getByRole("group", { name: "Messages with" }), "App").click();

/** Starts a server that lists the paths that it is asked for. */
async function listener(t: TestContext) {
  const seen = { paths: [] as string[] };
  const server = createServer((request, response) => {
    seen.paths.push(request.url ?? "");
    response.writeHead(200, { "Access-Control-Allow-Origin": "*" }).end("1");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { seen, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

test("an app gets its input, result, theme, size and display mode, and the bridge loads only then", async (t) => {
  const { page } = await open(t, "--target", probe());
  await page.emulateMedia({ colorScheme: null }); // or every frame would be told that it is light
  await field(page, "city").waitFor();
  const loaded = () =>
    page.evaluate(() => {
      const entries = ["navigation", "resource"].flatMap(
        (type) => performance.getEntriesByType(type) as PerformanceResourceTiming[],
      );
      return entries.filter(({ name }) => !name.includes("/api/")).reduce((sum, entry) => sum + entry.decodedBodySize, 0);
    });
  const firstLoad = await loaded();
  t.diagnostic(`the first load is ${firstLoad} bytes`);
  assert.ok(firstLoad > 100_000 && firstLoad < 250_000, `the first load is ${firstLoad} bytes`);

  const app = await runShow(page, "Oslo");
  await shows(result(page), "show answered");
  await appShowing(page, 'result {"count":0}');
  await appShowing(page, 'context ["light","inline"]');
  await button(page, "Switch between light and dark").click();
  await appShowing(page, 'context ["dark","inline"]');
  await app.waitForFunction(() => matchMedia("(prefers-color-scheme: dark)").matches);

  await app.evaluate(() => post({ method: "ui/notifications/size-changed", params: { height: 211 } }));
  await app.waitForFunction(() => innerHeight === 211);
  assert.deepEqual(await asks(app, "ui/request-display-mode", { mode: "pip" }), { mode: "inline" });
  assert.deepEqual(await asks(app, "ui/request-display-mode", { mode: "fullscreen" }), { mode: "fullscreen" });
  await app.waitForFunction(() => innerWidth === 1440 && innerHeight > 800);
  await button(region(page, "App"), "inline").click();
  await appShowing(page, 'context ["dark","inline"]');

  await app.getByRole("link").click();
  const kept = await app.evaluate(() => {
    localStorage.setItem("a", "b");
    return [localStorage.getItem("a"), localStorage.length, location.hash, document.documentElement.lang];
  });
  assert.deepEqual(kept, ["b", 1, "#end", "en"]);
  await asks(app, "ui/message", { role: "user", content: [{ type: "text", text: "<b>said</b>" }] });
  await shows(result(page), "<b>said</b>");

  await app.evaluate(() => parent.postMessage("not a message", "*"));
  await showAppWire(page);
  await shows(rows(page, "App messages").filter({ hasText: "malformed" }), "not a message");
  await button(page, "Stop the app").click();
  await shows(rows(page, "App messages").filter({ hasText: "ui/resource-teardown" }), "ok");
  await page.locator("iframe").waitFor({ state: "detached" });
});

test("an app starts while its call runs and hears of a cancel, and one that is missing leaves the result", async (t) => {
  const { page } = await open(t, "--target", probe());
  await runShow(page, "never");
  await button(result(page), "Cancel").click();
  await appShowing(page, 'result "cancelled"');

  await choose(page, "tools", "lost");
  await page.getByRole("heading", { name: "lost" }).waitFor();
  await run(page);
  await shows(result(page), /cannot read ui:\/\/probe\/lost.html.*no such resource/);
  await shows(result(page), "lost answered");
});

test("an app runs on a server of revision 2026-07-28, and one that was stopped stays so until the next call", async (t) => {
  const { page } = await open(t, "--target", probe({}, "2026-07-28"));
  await shows(page.locator(".view-bar"), "2026-07-28");
  const app = await runShow(page, "Oslo");
  await appShowing(page, 'result {"count":0}');
  assert.deepEqual((await calls(app, "peek")).structuredContent, { count: 0 });

  await button(page, "Stop the app").click();
  await page.reload();
  await button(page, "Start app").waitFor();
  await runShow(page, "Bergen");
});

test("an app's calls go through the service, and one that is not read-only asks first", async (t) => {
  const { page, faults } = await open(t, "--target", probe());
  const app = await runShow(page, "Oslo");
  const dialog = page.getByRole("dialog");
  const count = async () => (await calls(app, "peek")).structuredContent;
  const bump = async (choice: string) => {
    const [answer] = await Promise.all([calls(app, "bump"), button(dialog, choice).click()]);
    return answer;
  };
  assert.match((await bump("Deny")).error?.message ?? "", /denied/);
  assert.deepEqual(await count(), { count: 0 });
  assert.deepEqual((await bump("Allow once")).structuredContent, { count: 1 });
  assert.deepEqual((await bump("Allow while it runs")).structuredContent, { count: 2 });
  assert.deepEqual((await calls(app, "bump")).structuredContent, { count: 3 });
  await shows(rows(page, "Wire"), "bump answered");

  assert.match((await calls(app, "private")).error?.message ?? "", /visibility/);
  assert.match((await calls(app, "unlisted")).error?.message ?? "", /only a tool that the server lists/);
  assert.deepEqual((await asks(app, "resources/list", {})).resources, [{ uri: "ui://probe/app.html", name: "app" }]);
  const { error } = await asks(app, "resources/read", { uri: "a://b" });
  assert.equal(error?.message, "no such resource");

  const site = await listener(t);
  assert.deepEqual(await asks(app, "ui/open-link", { url: "javascript:1" }), { isError: true });
  assert.deepEqual(await asks(app, "ui/open-link", { url: page.url() }), { isError: true });
  await Promise.all([asks(app, "ui/open-link", { url: `${site.url}/denied` }), button(dialog, "Deny").click()]);
  const [opened] = await Promise.all([
    page.context().waitForEvent("page"),
    asks(app, "ui/open-link", { url: `${site.url}/opened` }),
    button(dialog, "Open").click(),
  ]);
  assert.equal(await opened.evaluate(() => opener), null);
  assert.equal(site.seen.paths[0], "/opened");
  await opened.close();

  // What was allowed ends with the app.
  await button(page, "Read the app again, and restart it").click();
  await page.waitForFunction(() => document.querySelectorAll("iframe").length === 1 && document.querySelector(".app iframe"));
  const again = await appShowing(page, "input");
  await Promise.all([calls(again, "bump"), button(dialog, "Deny").click()]);
  assert.deepEqual(faults, []);
});

for (const [name, flags] of [
  ["HTTP", []],
  ["TLS", ["--tls-cert", TLS_CERT, "--tls-key", TLS_KEY]],
] as const) {
  test(`over ${name} an app cannot reach the token, the API or the page, even if it declares them`, async (t) => {
    const declared = ["*", "https:", "http://localhost:*", "https://127.0.0.1:*", "a.test; script-src *"];
    const { page, faults } = await open(t, "--target", probe({ csp: { connectDomains: declared } }), ...flags);
    const app = await runShow(page, "Oslo");
    await shows(region(page, "App"), "These cannot be allowed");
    assert.equal(await button(page, "Allow and restart").count(), 0);
    assert.deepEqual(faults, []);

    const address = page.url();
    const reached = await app.evaluate(async (origin) => {
      const attempts: Record<string, () => unknown> = {
        page: () => top?.document,
        token: () => top?.localStorage,
        sandbox: () => parent.document,
        cookie: () => document.cookie,
        database: () => indexedDB.open("a"),
        api: () => fetch(`${origin}/api/v1/meta`, { mode: "no-cors" }),
        navigation: () => top?.location.replace(`${origin}/healthz`),
        "sandbox's navigation": () => parent.location.replace(`${origin}/healthz`),
        popup: () => window.open(`${origin}/healthz`) ?? Promise.reject(),
      };
      const succeeded = [];
      for (const [what, attempt] of Object.entries(attempts)) {
        try {
          await attempt();
          succeeded.push(what);
        } catch {}
      }
      // Neither speaking past the sandbox nor speaking as the page is heard.
      top?.postMessage({ jsonrpc: "2.0", id: 99, method: "tools/call", params: { name: "bump" } }, "*");
      post({ method: "ui/notifications/sandbox-resource-ready", params: { html: "replaced" } });
      await ask("ping", {});
      return { succeeded, origin: window.origin, stored: localStorage.length };
    }, new URL(address).origin);
    assert.deepEqual(reached, { succeeded: [], origin: "null", stored: 0 });
    assert.equal(page.url(), address);
    await showAppWire(page);
    await shows(rows(page, "App messages"), "ping");
    assert.equal(
      await rows(page, "App messages")
        .filter({ hasText: /bump|replaced/ })
        .count(),
      0,
    );
    faults.length = 0; // the browser has told of what it blocked
  });
}

/** Has an app try each way of loading from an address, and resolves when all have ended. */
function tryNetwork(app: Frame, address: string) {
  return app.evaluate(async (url) => {
    const ended = (target: EventTarget) =>
      new Promise((resolve) => {
        for (const name of ["load", "error"]) target.addEventListener(name, resolve);
      });
    const add = (tag: string, fields: object) => document.body.appendChild(Object.assign(document.createElement(tag), fields));
    const worker = new Worker(
      URL.createObjectURL(new Blob([`fetch("${url}/worker").catch(() => {}).then(() => postMessage(0))`])),
    );
    await Promise.allSettled([
      fetch(`${url}/fetch`),
      ended(add("img", { src: `${url}/img` })),
      ended(add("script", { src: `${url}/script` })),
      ended(add("link", { rel: "stylesheet", href: `${url}/style` })),
      ended(add("iframe", { src: `${url}/frame` })),
      ended(new WebSocket(`${url.replace("http", "ws")}/socket`)),
      new Promise((resolve) => worker.addEventListener("message", resolve)),
    ]);
  }, address);
}

test("an app has no network until its domains are allowed, and then only those, for what it declared", async (t) => {
  const declared = await listener(t);
  const other = await listener(t);
  const assets = await listener(t);
  const csp = {
    connectDomains: [declared.url, assets.url.replace("http", "ws")],
    resourceDomains: [assets.url],
    frameDomains: [assets.url],
  };
  const { page, faults } = await open(t, "--target", probe({ csp }));
  await tryNetwork(await runShow(page, "Oslo"), declared.url);
  await button(region(page, "App"), /blocked/).click();
  await field(page, "Filter app messages").fill("blocked /fetch");
  await shows(rows(page, "App messages"), "connect-src");
  assert.deepEqual(declared.seen.paths, []);

  await button(page, "Allow and restart").click();
  await button(page, "Block and restart").waitFor();
  const app = await appShowing(page, "input");
  await tryNetwork(app, declared.url);
  await tryNetwork(app, other.url);
  await tryNetwork(app, assets.url);
  assert.deepEqual(assets.seen.paths.toSorted(), ["/frame", "/img", "/script", "/socket", "/style"]);
  assert.deepEqual(declared.seen.paths.toSorted(), ["/fetch", "/worker"]);

  await app.evaluate((url) => location.assign(`${url}/leave`), other.url);
  await field(page, "Filter app messages").fill(`frame-src ${other.url}`);
  await rows(page, "App messages").nth(1).waitFor(); // the first is of the nested frame

  await button(page, "Block and restart").click();
  await button(page, "Allow and restart").waitFor();
  const blockedAgain = await appShowing(page, "input");
  await tryNetwork(blockedAgain, declared.url);
  const formAction = await listener(t);
  await blockedAgain.evaluate(
    (action) => document.body.appendChild(Object.assign(document.createElement("form"), { action })).submit(),
    formAction.url,
  );
  // The browser replaces the app with an error page, at times before the app reports form-action. The outer frame always reports.
  await field(page, "Filter app messages").fill(`blocked ${formAction.url}`);
  await rows(page, "App messages").first().waitFor();
  assert.deepEqual(formAction.seen.paths, []);
  assert.equal(declared.seen.paths.length, 2);
  assert.deepEqual(other.seen.paths, []);
  faults.length = 0; // the browser has told of what it blocked
});

test("an app cannot use WebRTC, which a content policy does not cover", async (t) => {
  const stun = createSocket("udp4");
  await once(stun.bind(0, "127.0.0.1"), "listening");
  t.after(() => stun.close());
  const { page } = await open(t, "--target", probe());
  const app = await runShow(page, "Oslo");
  await assert.rejects(
    app.evaluate(() => void new RTCPeerConnection()),
    /cannot use WebRTC/,
  );
  await shows(region(page, "App"), "1 blocked");

  // A frame within the app has the real class. The browser then fails the connection, or ends the sandbox's process.
  const srcdoc = `<script>
    const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${stun.address().port}" }] });
    peer.oniceconnectionstatechange = peer.onicecandidate = (event) => event.candidate || parent.postMessage("ended", "*");
    peer.createDataChannel("a");
    peer.setLocalDescription();
  </script>`;
  const ended = app.evaluate((html) => {
    document.body.append(Object.assign(document.createElement("iframe"), { srcdoc: html }));
    return new Promise((resolve) => addEventListener("message", ({ data }) => data === "ended" && resolve(data)));
  }, srcdoc);
  const crashed = (error: Error) => (error.message.includes("crashed") ? "ended" : error.message);
  const reached = once(stun, "message").then(() => "reached");
  assert.equal(await Promise.race([reached, ended.catch(crashed)]), "ended");
});

test("an app that floods the page is stopped", async (t) => {
  const { page } = await open(t, "--target", probe());
  const app = await runShow(page, "Oslo");
  await app.evaluate(() => void setInterval(() => Array.from({ length: 200 }, () => post({ method: "noise" })), 100));
  await button(page, "Start app").waitFor();
  assert.equal(page.frames().length, 1);
});

test("from a recording an app starts only on a click, and its calls are replayed", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "mcpg-apps-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "app.jsonl");
  const live = await open(t, "--target", probe(), "--record", file);
  const liveApp = await runShow(live.page, "Oslo");
  await Promise.all([calls(liveApp, "bump"), button(live.page, "Allow once").click()]);
  await live.server.stop();

  const { page } = await open(t, "--target", `recording:${file}`);
  await field(page, "city").fill("Oslo");
  await run(page);
  await shows(result(page), "show answered");
  await button(page, "Start app").waitFor();
  assert.equal(page.frames().length, 1);

  await tab(page, "History");
  await rows(page, "History").filter({ hasText: "Oslo" }).click();
  await shows(result(page), "from the log");
  assert.equal(page.frames().length, 1);
  await button(page, "Start app").click();
  await appShowing(page, 'input {"city":"Oslo"}');
  const app = await appShowing(page, 'result {"count":0}');
  assert.deepEqual((await calls(app, "bump")).structuredContent, { count: 1 });
  assert.match((await calls(app, "peek")).error?.message ?? "", /record/);
});
