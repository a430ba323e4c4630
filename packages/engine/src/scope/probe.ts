import { isAbsolute, join, resolve } from "node:path";
import { cached, type Format, type Json, own, quietly } from "@palm/core/internal";
import { createRealPath, exists, isFolder, namesIn, readText } from "@palm/disk/internal";
import { parseDocument, valueAt } from "@palm/merge";
import type { Home, Probe, Target } from "@palm/targets";
import type { Context } from "../context";
import { isInside, splitToken } from "./paths";
import type { Scope } from "./scope";

/** What adapters may learn of this machine: where their homes are, and what is in them. */
export function openMachine(
  context: Context,
  { adapters, root, palmHome }: { adapters: readonly Target[]; root: string; palmHome: string },
): Pick<Scope, "home" | "expand" | "probe"> {
  const rules = Object.fromEntries(adapters.flatMap(({ homes }) => Object.entries(homes)));
  const homes = new Map<string, string | undefined>([
    ["home", context.home],
    ["palm", palmHome],
  ]);
  const home = (token: string): string | undefined =>
    cached(homes, token, () => locateHome(own(rules, token)));

  function expand(path: string, from = root): string {
    const [token, rest] = splitToken(path.replace(/^~(?=[/\\]|$)/, "<home>"));
    return token === undefined ? resolve(from, path) : join(home(token) ?? root, rest);
  }

  function locateHome(rule: Home | undefined): string | undefined {
    const { override, moved } = rule ?? {};
    const set = override && context.env[override.variable];
    if (set) return join(expand(set, context.cwd), override.suffix ?? "");
    return rule && expand(moved?.to(probe) ?? `<home>/${rule.default}`, context.cwd);
  }

  function readConfig(path: string, format: Format): Json | undefined {
    const real = createRealPath()(expand(path));
    const leavesProject = !/^[<~]/.test(path) && !isAbsolute(path) && !isInside(root, real);
    const text = leavesProject ? undefined : readText(real)?.text;
    return text === undefined || format === "markdown" ? text : parseDocument(text, { format, file: path });
  }

  const probe: Probe = {
    env: context.env,
    platform: context.platform ?? "linux",
    exists: (path) => quietly(() => exists(expand(path))) ?? false,
    folders: (path) =>
      quietly(() =>
        namesIn(expand(path)).filter((name) => !name.startsWith(".") && isFolder(join(expand(path), name))),
      ) ?? [],
    config(path, format, ...keys) {
      const config = quietly(() => readConfig(path, format));
      return valueAt(config, keys);
    },
  };
  return { home, expand, probe };
}
