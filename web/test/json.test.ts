import assert from "node:assert/strict";
import { test } from "node:test";
import { Json } from "../src/data/json";

test("Json keeps digits, order and repeated keys", () => {
  const value = Json.of(' { "b" : 1.10 , "2":[ ], "b":-9007199254740993e0, "q\\"]":"\\\\", "o":{"x":[null,true]} } ');
  const members = value.entries(Infinity).map(([key, member]) => [key, member.text]);
  assert.deepEqual(members, [
    ["b", "1.10"],
    ["2", "[ ]"],
    ["b", "-9007199254740993e0"],
    ['q"]', '"\\\\"'],
    ["o", '{"x":[null,true]}'],
  ]);
  assert.equal(value.size, 5);
  assert.equal(value.get("o").get("x").size, 2);
  assert.equal(value.get("b").get("missing").str, "");
});

test("Json indents as JSON.stringify does, up to a limit", () => {
  const data = { a: [1, { b: 'x,:"{', c: [] }, {}], long: "y".repeat(5000), d: null };
  const value = Json.of(JSON.stringify(data));
  assert.equal(value.indented(Infinity), JSON.stringify(data, null, 2));
  assert.ok(value.indented(100).length < 250);
});

test("Json counts the parts of long values", async () => {
  const rows = Array.from({ length: 50_000 }, (_, n) => ({ n, text: 'a,"]', pair: [1, 2] }));
  const value = await Json.scanned(JSON.stringify({ rows, one: [rows.slice(0, 500)], last: true }));
  const inner = value.get("one").entries(1)[0]?.[1];
  assert.deepEqual([value.size, value.get("rows").size, value.get("one").size, inner?.size], [3, 50_000, 1, 500]);
  assert.equal(value.get("last").text, "true");
});
