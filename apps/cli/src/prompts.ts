import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { formatScripts } from "@palm/consent";
import { interrupted, plural, printable } from "@palm/core/internal";
import type { Context } from "@palm/engine";
import { planLines, reviewText } from "./output/report";
import { fit, printAside } from "./output/terminal";

/** The questions that the engine may ask on a terminal. Each goes to stderr, and its default is no. */
export function createPrompts(
  verb: string,
  pause: () => void,
  withScripts = false,
): Required<
  Pick<Context, "confirm" | "consent" | "chooseCategory" | "askSetting" | "askInput" | "confirmSiblings">
> & {
  shown: Shown;
} {
  const shown: Shown = { plan: false, review: false };
  return {
    shown,
    async chooseCategory(harness, categories) {
      pause();
      return (await import("./picker")).pickOne(
        `Which of ${harness}'s categories does it go in?`,
        categories,
      );
    },
    async askSetting(plugin, { key, description }) {
      pause();
      const question = `${plugin} needs the setting ${key}${description ? `: ${description}` : ""}`;
      return (await import("./picker")).askText(printable(question));
    },
    async askInput(server, { key, description, default: usual, choices }) {
      pause();
      const question = `${server} needs ${key}${usual ? ` (default ${usual})` : ""}${description ? `: ${description}` : ""}`;
      const { askText, pickOne } = await import("./picker");
      if (!choices) return askText(printable(question));
      return pickOne(
        printable(question),
        choices.toSorted((a, b) => Number(b === usual) - Number(a === usual)),
      );
    },
    confirmSiblings(names) {
      pause();
      printAside(fit(`What you picked calls ${names.join(", ")}, which you do not have.`, process.stderr));
      return ask(`Install ${names.length === 1 ? "it" : "them"} too?`, {});
    },
    confirm(plan) {
      pause();
      shown.plan = true;
      // The user is asked about these lines, so none is folded.
      const lines = planLines(plan, process.stderr, false).map(({ text, mark }) => `${mark} ${text}`);
      printAside([...lines, ...(plan.diff ? ["", plan.diff] : []), ""].join("\n"));
      return ask("Apply this update?", {});
    },
    consent(review, changes) {
      pause();
      shown.review = true;
      printAside(reviewText(review, { verb, isAsked: true }, process.stderr));
      if (withScripts) printAside(`${formatScripts(review)}\n`);
      const { length } = review.programs;
      return ask(`Allow ${length === 1 ? "this program" : `these ${plural(length, "program")}`} to run?`, {
        v: ["view scripts", async () => formatScripts(review)],
        ...(review.programs.some(({ trusted }) => trusted) && { d: ["diff", changes] }),
      });
    },
  };
}

/** What the user has already seen at a prompt. */
export interface Shown {
  plan: boolean;
  review: boolean;
}

type Views = Record<string, readonly [label: string, text: () => Promise<string>]>;

async function ask(question: string, views: Views): Promise<boolean> {
  const keys = ["y", "N", ...Object.entries(views).map(([key, [label]]) => `${key}=${label}`)];
  for (;;) {
    const answer = (await readLine(`${question}  [${keys.join("/")}] `)).trim().toLowerCase();
    if (["y", "yes"].includes(answer)) return true;
    if (["", "n", "no"].includes(answer)) return false;
    if (Object.hasOwn(views, answer)) page((await views[answer]?.[1]()) ?? "");
  }
}

/** The terminal edits the line by itself, so Ctrl-C arrives as a signal, and Ctrl-D as the end of input. */
function readLine(prompt: string): Promise<string> {
  process.stderr.write(prompt);
  if (process.stdin.readableEnded) return Promise.resolve("");
  const lines = createInterface({ input: process.stdin, terminal: false });
  return new Promise<string>((resolve, reject) => {
    const interrupt = (): void => {
      process.stderr.write("\n");
      reject(interrupted());
      lines.close();
    };
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, interrupt);
    lines.once("line", (line) => {
      // Node hands over input before a signal that came with it, and an interrupt must win.
      setImmediate(() => {
        resolve(line);
        lines.close();
      });
    });
    lines.once("close", () => {
      // Ctrl-D echoes no line end.
      if (process.stdin.readableEnded) process.stderr.write("\n");
      for (const signal of ["SIGINT", "SIGTERM"]) process.off(signal, interrupt);
      // Later than a last line, which comes with the end of input.
      setImmediate(resolve, "");
    });
  });
}

function page(text: string): void {
  const input = `${printable(text)}\n`;
  const pager = process.env.PAGER || "less -FRX";
  const { error, status } = spawnSync(pager, {
    shell: true,
    input,
    stdio: ["pipe", process.stderr, "ignore"],
  });
  const SHELL_FOUND_NOTHING = 127;
  if (status === SHELL_FOUND_NOTHING || (error && status === null)) process.stderr.write(input);
}
