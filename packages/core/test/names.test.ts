import { isSafeName, portableName } from "@palm/core/internal";
import { expect, test } from "vitest";

test.each([
  ["Daily 新闻", "daily-新闻"],
  ["Мой Навык", "мой-навык"],
  ["अनुवाद", "अनुवाद"],
  ["번역".normalize("NFD"), "번역"],
  ["データ／Café", "データ-cafe"],
  ["a\u3164b\u202e翻", "a-b-翻"],
  ["𠀀".repeat(64), "𠀀".repeat(50)],
])("%s keeps its letters as %s, which is safe", (written, name) => {
  expect(portableName(written)).toBe(name);
  expect(isSafeName(name)).toBe(true);
});

test.each(["翻/译", "翻 译", "..翻", "翻\u202e", "\u3164", "翻\ufe0f", "翻$(x)", "翻".repeat(90)])(
  "%j is no safe name",
  (name) => {
    expect(isSafeName(name)).toBe(false);
  },
);
