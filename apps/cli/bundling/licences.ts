import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Plugin } from "./plugin";

/** Writes the licence of each bundled library to `file`. They ask to go with every copy, and minifying strips them. */
export function licences(file: string): Plugin {
  return {
    name: "licences",
    setup({ initialOptions, onEnd }) {
      initialOptions.metafile = true;
      onEnd(({ metafile }) => {
        const inputs = Object.values(metafile?.outputs ?? {}).flatMap(({ inputs }) => Object.keys(inputs));
        const folders = new Set(
          inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
        );
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, [...folders].map(noticeOf).sort().join("\n"));
      });
    },
  };
}

function noticeOf(folder: string): string {
  const read = (name: string): string => readFileSync(join(folder, name), "utf8").trim();
  const { name, version, license } = JSON.parse(read("package.json")) as Record<string, string>;
  const texts = readdirSync(folder)
    .filter((entry) => /^(licen[cs]e|notice)/i.test(entry))
    .sort()
    .map(read);
  return `${[`== ${name} ${version} (${license})`, ...texts].join("\n\n")}\n`;
}
