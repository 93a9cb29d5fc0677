import assert from "node:assert/strict";
import { test } from "node:test";
import { forPage } from "../src/data/advice";

test("advice about a server's questions names no flag", () => {
  assert.equal(
    forPage("the server asked for roots and got none; give them with --root NAME=URI"),
    "the server asked for roots and got none; give them under Server",
  );
  assert.equal(
    forPage(`declined the server's question "Use --force?"; answer it with --elicit-stub JSON`),
    `declined the server's question "Use --force?", as no page was open to answer it`,
  );
});
