import { asText, baseOf, type Handler, parentOf, portableName } from "@palm/core/internal";
import { scanShell } from "../shell/scan";

const SCRIPT = /\.(sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1)$/;
const LAUNCHER = /^(-.*|\w+=.*|(ba|z)?sh|python[\d.]*|node|bunx?|npx|uvx?|run|env|exec|cd)$/;
const VAGUE = /^(index|main|run|hooks?|script|cli)$/;

/**
 * A name for a handler that someone wrote by hand: the one that it states, or else its script's. Without
 * either, `isGuess` says that others may well have the same, as any two that start with `echo` do.
 * @beta
 */
export function handlerName({ event, command = "", options }: Handler): { name: string; isGuess: boolean } {
  const words = scanShell(command).words.flatMap(({ value, isOutput }) =>
    isOutput ? [] : value.split(/\s+/),
  );
  const program = words.find((word) => word !== "" && !LAUNCHER.test(baseOf(word))) ?? "";
  const script = SCRIPT.test(program) || program.includes("/") ? program : undefined;
  const [own, folder] = [script, script && parentOf(script)].map((path) =>
    portableName(baseOf(path ?? "").replace(SCRIPT, "")),
  );
  const known = asText(options.name) ?? [own, folder].find((name) => name && !VAGUE.test(name)) ?? own;
  return known
    ? { name: known, isGuess: false }
    : { name: portableName(program) || portableName(event), isGuess: true };
}
