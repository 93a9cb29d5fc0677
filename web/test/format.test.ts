import assert from "node:assert/strict";
import { test } from "node:test";
import durations from "../../faces/display/testdata/durations.json";
import { duration } from "../src/data/format";

test("durations are worded as the verbs and the TUI word them", () => {
  for (const { ms, words } of durations) assert.equal(duration(ms), words);
});
