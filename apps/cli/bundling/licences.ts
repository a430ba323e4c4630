import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Plugin } from "esbuild";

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
        writeFileSync(file, noticesOf([...folders].map(readLibrary)));
      });
    },
  };
}

interface Library {
  title: string;
  licence: string;
  text: string;
}

function readLibrary(folder: string): Library {
  const read = (name: string): string => readFileSync(join(folder, name), "utf8").trim();
  const { name, version, license = "" } = JSON.parse(read("package.json")) as Record<string, string>;
  const files = readdirSync(folder).filter((entry) => /^(licen[cs]e|notice)/i.test(entry));
  return { title: `${name} ${version}`, licence: license, text: files.sort().map(read).join("\n\n") };
}

/** A library that comes without the Apache licence gets its terms from another. Any other text names its holder. */
function noticesOf(libraries: readonly Library[]): string {
  const END = "END OF TERMS AND CONDITIONS";
  const apache = libraries.find(({ licence, text }) => licence === "Apache-2.0" && text.includes(END))?.text;
  const terms = apache?.slice(0, apache.indexOf(END) + END.length);
  const notices = libraries.map(({ title, licence, text }) => {
    const whole = text || (licence === "Apache-2.0" && terms);
    if (!whole) throw new Error(`${title} comes without its licence.`);
    return `== ${title} (${licence})\n\n${whole}\n`;
  });
  return notices.sort().join("\n");
}
