import { expect, test } from "vitest";
import { rank, wordsOf } from "../../src/commands/search/rank";

const ALL = Object.entries({
  "oracle-to-postgres-migration": "Moves a schema",
  "postgresql-dba": "Runs a database",
  neon: "Serverless Postgres",
  "code-review": "Reads a pull request",
  "code-tour": "Shows a project",
  "terraform-azure": "Modules",
  terraform: "Infrastructure",
  debug: "Finds a fault, or helps me with one",
  stripe: "Payments",
  stride: "Threat models",
  dotnet: "For C# projects",
  embedded: "For C projects, written by Google",
  go: "A language",
  fanyi: "把文档翻译成中文",
}).map(([name, description]) => ({ kind: "skill", name, description, foundIn: "public" }));

const names = (query, all = ALL) => rank(all, wordsOf(query)).map(({ name }) => name);

test.each([
  [
    "a short name first, a description last",
    "postgres",
    ["postgresql-dba", "oracle-to-postgres-migration", "neon"],
  ],
  ["words in any order and case", "Review CODE", ["code-review"]],
  ["a missing letter", "teraform", ["terraform", "terraform-azure"]],
  ["swapped letters", "terrafrom", ["terraform", "terraform-azure"]],
  ["a wrong first letter", "rerraform", ["terraform", "terraform-azure"]],
  ["no typo in a word that a name has", "stripe", ["stripe"]],
  ["another form of the word", "debugging", ["debug"]],
  ["the subject of a question", "help me with stripe", ["stripe"]],
  ["a language's sign", "c#", ["dotnet"]],
  ["a short word only as a whole", "go", ["go"]],
  ["a script without spaces", "翻译", ["fanyi"]],
  ["nothing for a word that is nowhere", "xylophone", []],
  ["no pattern in the query", "(.*)[ \\", []],
])("it finds %s", (_, query, expected) => {
  expect(names(query)).toEqual(expected);
});

test("of equal matches, the team's comes first, the popular before the rare, and the deprecated last", () => {
  const hits = [
    { id: "deprecated", foundIn: "mcp-registry", deprecated: true },
    { id: "rare", foundIn: "skills-index", installs: 2 },
    { id: "popular", foundIn: "skills-index", installs: 90_000 },
    { id: "public", foundIn: "public" },
    { id: "team", foundIn: "catalog" },
  ].map((hit) => ({ name: "notes", ...hit }));
  expect(rank(hits, ["notes"]).map(({ id }) => id)).toEqual([
    "team",
    "public",
    "popular",
    "rare",
    "deprecated",
  ]);
});
