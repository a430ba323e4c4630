import { join } from "node:path";
import { decode, quietly } from "@palm/core/internal";
import { namesIn } from "@palm/disk/internal";
import { textAt } from "../scope/disk-view";
import { ancestry, isInside, repositoryOf } from "../scope/paths";
import type { Scope } from "../scope/scope";
import type { Step } from "./steps";

const CONFIG = /^(\.prettier(rc|ignore)|prettier\.config\.)/;
const MAY_NAME_IT = ["package.json", ".pre-commit-config.yaml", ".vscode/settings.json", "Makefile"];

/** Whether the project, or the repository around it, shows that Prettier runs over it. */
export function showsPrettier({ root }: Scope): boolean {
  const top = repositoryOf(root) ?? root;
  return ancestry(root)
    .filter((folder) => isInside(top, folder))
    .some(
      (folder) =>
        namesIn(folder).some((name) => CONFIG.test(name)) ||
        MAY_NAME_IT.some((name) => quietly(() => textAt(join(folder, name)))?.includes("prettier")),
    );
}

/** Prettier needs no config. It then shows by its work: `--force` puts back a file whose words no one has changed. */
export function wasReformatted({ isForced, claim: { real, output } }: Step): boolean {
  const wordsOf = (text: string): string => text.replace(/[^\p{L}\d]/gu, "");
  return isForced && output?.type === "file" && wordsOf(textAt(real)) === wordsOf(decode(output.bytes));
}
