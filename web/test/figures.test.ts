import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { button, field, open, region, rows, shows, tab } from "./driving";
import { copyTidier, newLibrary } from "./libraries";

/** Shows a page of the library by way of another, so that nothing is left of the last answer. */
async function visit(page: Page, hash: string) {
  await page.evaluate(() => location.assign("#/library/search"));
  await field(page, "Question").waitFor();
  await page.evaluate((to) => location.assign(to), hash);
}

type Figure = { href: string; n: number };

/** Reads each link with its figure, which is the sum of the numbers in a part of it. */
const figuresOf = (links: Locator, part: "strong" | "text" | "title" | "row"): Promise<Figure[]> =>
  links.evaluateAll(
    (all, part) =>
      all.map((link) => {
        const texts = {
          strong: link.querySelector("strong")?.textContent,
          text: link.textContent,
          title: link.getAttribute("title")?.split(": ")[1],
          row: link.closest("tr")?.cells[4]?.textContent,
        };
        const numbers = texts[part]?.match(/\d+/g) ?? [];
        return { href: link.getAttribute("href") ?? "", n: numbers.reduce((sum, each) => sum + Number(each), 0) };
      }),
    part,
  );

async function assertListed(page: Page, { href, n }: Figure) {
  await visit(page, href);
  if (href.includes("approvals") && !href.includes("not-observed")) {
    await shows(region(page, "Waiting"), n ? `${n} waiting for a decision` : /No waiting call matches|Nothing is waiting/);
    return;
  }
  assert.equal(Number.parseInt(await page.locator(".tally", { hasText: /\d/ }).innerText(), 10), n, href);
}

const picks: [picker: string, choice: string][] = [
  ["Status", "Watch"],
  ["Status", "Blocked call"],
  ["Status", "Failed step"],
  ["Agent", "inbox-triage"],
  ["Server", "shop"],
  ["Time", "Last 24 hours"],
];

test("under every picker, a figure agrees with the list behind it", async (t) => {
  const { page } = await open(t, "--demo");
  await page.getByRole("link", { name: "1 waiting" }).waitFor();
  for (const [picker, choice] of picks) {
    await visit(page, "#/library/dashboard");
    await field(page, picker).selectOption(choice);
    const dashboard = new URL(page.url()).hash;
    await visit(page, dashboard);
    const alerts = region(page, "Latest alerts");
    await shows(alerts, /^\d+ alerts?$|No step was flagged/);
    const figures = [
      ...(await figuresOf(page.locator("a.tile"), "strong")),
      ...(await figuresOf(alerts.locator("header a"), "text")),
      ...(await figuresOf(page.locator(".chart-bars a[href]").first(), "title")),
    ];
    if (choice === "Failed step") await shows(alerts, "credential");

    await visit(page, dashboard.replace("dashboard", "auth-posture"));
    await region(page, "Servers").waitFor();
    figures.push(...(await figuresOf(page.locator("a.tile"), "strong")));
    figures.push(...(await figuresOf(page.locator(".posture a").first(), "row")));
    const overHttp = page.locator(".posture tr", { hasText: "bearer" });
    figures.push(...(await figuresOf(overHttp.locator("a"), "row")));
    if (choice === "shop") assert.match(await overHttp.locator("td").nth(5).innerText(), /^[1-9]/, "its 401s");

    assert.ok(figures.length >= 12);
    for (const figure of figures) await assertListed(page, figure);
  }
});

test("dates in filters and in the chart are those of the browser's zone", async (t) => {
  const { library } = newLibrary();
  copyTidier(library, "early", { agent: "late", recordedAtMs: Date.parse("2026-02-20T23:30:00+14:00") });
  copyTidier(library, "before", { agent: "late", recordedAtMs: Date.parse("2026-03-01T23:30:00+14:00") });
  copyTidier(library, "after", { agent: "late", recordedAtMs: Date.parse("2026-03-02T00:30:00+14:00") });
  const { page } = await open(t, "--library", library);
  const browser = await page.context().newCDPSession(page);
  await browser.send("Emulation.setTimezoneOverride", { timezoneId: "Pacific/Kiritimati" });
  await page.reload();

  await field(page, "Agent").selectOption("late");
  await page.getByTitle("2026-03-01 00:00: 1 review").click();
  await shows(page, /^1 session$/);
  await shows(rows(page, "Sessions"), "2026-03-01 23:30");
  await field(page, "Time").selectOption("Between dates…");
  await field(page, "First day").fill("2026-03-02");
  await field(page, "Last day").fill("2026-03-02");
  await button(page, "Apply").click();
  await shows(rows(page, "Sessions"), "2026-03-02 00:30");
  await shows(page, /^1 session$/);
});

test("a filter or a search finds what was asked for, as the library is now", async (t) => {
  const { library } = newLibrary();
  copyTidier(library, "upper", { agent: "Tidier" });
  const { page } = await open(t, "--library", library);
  await tab(page, "Sessions");
  await shows(page, /^2 sessions$/);
  await field(page, "Agent").selectOption({ index: 1 });
  assert.equal(await field(page, "Agent").getByRole("option").count(), 2);
  await field(page, "Filter sessions").fill("status:blocked");
  await shows(page.getByRole("alert"), "or decision:blocked");
  await field(page, "Filter sessions").fill('"march invoices"');
  await shows(page, "Nothing matches");
  await field(page, "Filter sessions").fill('"march-invoices"');
  await shows(page, /^2 sessions$/);

  await tab(page, "Search");
  await field(page, "Question").fill('"changed by people"');
  await button(page, "Search").click();
  await shows(page.getByRole("status"), "2 sessions");
  copyTidier(library, "new", { agent: "newcomer" });
  await field(page, "Agent").getByRole("option", { name: "newcomer" }).waitFor({ state: "attached" });
  await button(page, "Search").click();
  await shows(page.getByRole("status"), "3 sessions");
  await field(page, "Question").fill('"people changed"');
  await button(page, "Search").click();
  await shows(page, "No session has exactly what is in quotes");
});

test("a step's filter never hides the row that was asked for", async (t) => {
  const { page } = await open(t, "--library", newLibrary().library);
  const chosen = page.getByRole("listbox", { name: "Steps" }).getByRole("option", { selected: true });
  const showOnlyLists = async () => {
    await field(page, "Filter steps").fill("tool:list_*");
    await shows(page, /^2 steps$/);
  };
  await tab(page, "Sessions");
  await rows(page, "Sessions").click();
  await showOnlyLists();
  await button(page, "Next flagged").click();
  await shows(chosen, "watch-changes");
  await shows(page, "Cleared the filter tool:list_*");

  await showOnlyLists(); // which may hide the chosen step
  await page.goBack();
  await tab(page, "Alerts");
  await rows(page, "Alerts").filter({ hasText: "keep-payroll" }).click();
  await shows(chosen, "keep-payroll");

  await tab(page, "Wire");
  await field(page, "Filter wire").fill("method:initialize");
  await shows(page, /^2 frames$/);
  await page.goBack();
  await page.getByRole("link", { name: /^request/ }).click();
  await shows(page.getByRole("option", { selected: true }), "write_file");
});
