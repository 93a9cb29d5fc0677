// Takes the page's measurements for cmd/dev/bench, and prints them as JSON: bench.ts RECORDING FRAMES
import type { Page } from "playwright-core";
import { awkward, launch, serve } from "./harness";

declare global {
  interface Window {
    longest: number;
  }
}

const [recording, frames] = process.argv.slice(2);
const browser = await launch();

/** A new page has a new profile, which Chromium goes on setting up for a while, on the cores that the page needs. */
async function newPage(restMs = 1500) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(() => {
    window.longest = 0;
    new PerformanceObserver((list) => {
      for (const { duration } of list.getEntries()) window.longest = Math.max(window.longest, duration);
    }).observe({ type: "longtask" });
  });
  await page.waitForTimeout(restMs);
  return page;
}

const painted = (page: Page) => page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
/** Waits without Playwright's locators, whose own script would count as the page's work. */
const shows = (page: Page, text: string) =>
  page.waitForFunction((text) => document.body.textContent?.includes(text), text).then(() => painted(page));

/** From starting the process to the first painted tool. */
async function launchTime(restMs?: number) {
  const page = await newPage(restMs);
  const start = performance.now();
  const server = await serve("--target", "demo");
  await page.goto(server.url, { waitUntil: "commit" });
  await shows(page, "search_products");
  const took = performance.now() - start;
  await page.close();
  await server.stop();
  return took;
}

async function medianLaunch(restMs?: number) {
  const times: number[] = [];
  while (times.length < 7) times.push(await launchTime(restMs));
  return times.sort((a, b) => a - b)[3];
}

async function longestTask(target: string, hash: string, work: (page: Page) => Promise<unknown>) {
  const [server, page] = await Promise.all([serve("--target", target), newPage()]);
  try {
    await page.goto(server.url + hash);
    await work(page);
    await painted(page);
    return await page.evaluate(() => window.longest);
  } finally {
    await page.close();
    await server.stop();
  }
}

async function browseFrames(page: Page) {
  await shows(page, `${Number(frames).toLocaleString("en")} frames`);
  await page.mouse.move(400, 400);
  for (let turn = 0; turn < 40; turn++) {
    await page.mouse.wheel(0, -50_000);
    await painted(page);
  }
  await page.keyboard.press("/");
  await page.keyboard.type("dir:sent item_00000007");
  await shows(page, "1 frame");
}

const showLarge = (as: string, sign: string) => async (page: Page) => {
  await page.selectOption("select", as);
  await page.keyboard.press("Control+Enter");
  await shows(page, sign);
  await page.click('[aria-label="Show result as"] :last-child');
  await shows(page, "Download all");
  await page.click(".dock .virtual-row:last-child");
  await shows(page, "Go to request");
};

try {
  const large = "#/targets/awkward/tools/large";
  const measured = {
    launch: await medianLaunch(),
    busyLaunch: await medianLaunch(0),
    frames: await longestTask(`recording:${recording}`, "#/targets/target-1/wire", browseFrames),
    text: await longestTask(awkward, large, showLarge("text", "Download all")),
    rows: await longestTask(awkward, large, showLarge("rows", "250,000 items")),
  };
  console.log(JSON.stringify(measured));
} finally {
  await browser.close();
}
