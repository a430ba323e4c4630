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
  // A text stands once, also for the libraries whose own is a start of it. So the longest come first.
  const notices = new Map<string, { titles: string[]; text: string }>();
  for (const { title, licence, text } of libraries.toSorted(
    (a, b) => b.text.length - a.text.length || (a.title < b.title ? -1 : 1),
  )) {
    const whole = text || (licence === "Apache-2.0" && terms);
    if (!whole) throw new Error(`${title} comes without its licence.`);
    const words = whole.replace(/\s+/g, " ");
    const notice = [...notices].find(([known]) => known.startsWith(words))?.[1] ?? {
      titles: [],
      text: whole,
    };
    if (notice.titles.length === 0) notices.set(words, notice);
    notice.titles.push(`== ${title} (${licence})`);
  }
  return [...notices.values()].map(({ titles, text }) => `${titles.join("\n")}\n\n${text}\n`).join("\n");
}
