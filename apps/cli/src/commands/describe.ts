import { groupBy, type Invocation, label, oneLine, PalmError, someOf, unique } from "@palm/core/internal";
import {
  browse,
  type Description,
  describe,
  describeTarget,
  type Listing,
  type TargetDescription,
} from "@palm/engine";
import { countKinds, layerText } from "../output/items";
import { align, fit, printFacts, printLine } from "../output/terminal";
import type { CommandHandler } from "../session";
import { usageError } from "../usage";

const ACTIVATIONS = { always: "always", glob: "glob", request: "on-request", manual: "manual" };

export const run: CommandHandler = async ([subject = "", id], _, { context }) => {
  if (id === undefined) {
    const items = await describe(context, subject).catch((error: unknown) => {
      // Unless an entity has that very name, the second word is missing.
      const isNotFound = error instanceof PalmError && error.code === "E_NOT_FOUND";
      if (!isNotFound || !["source", "target"].includes(subject)) throw error;
      throw new PalmError("E_USAGE", `Name the ${subject} to describe. To see them:`, {
        hint: `palm list ${subject}s${context.global ? " -g" : ""}`,
      });
    });
    return {
      items,
      notes: items.flatMap(({ notes }) => notes),
      isInFull: true,
      print: () => items.forEach(printEntity),
    };
  }
  if (subject === "target") {
    const target = await describeTarget(context, id);
    return { items: [target], print: () => printTarget(target) };
  }
  if (subject === "source") {
    const { items, ...source } = await browse(context, { source: id });
    return { items, fields: source, print: () => printSource({ ...source, items }) };
  }
  throw usageError("Describe one thing at a time.", "describe");
};

function printEntity(entity: Description): void {
  const { source, version, path, targets, description, activation, globs = [], outputs, exec } = entity;
  printLine(label(entity));
  printFacts({
    description: description && oneLine(description),
    source: [source, version].filter(Boolean).join(" "),
    path,
    targets: targets.join(", "),
    activation: activation && [ACTIVATIONS[activation], globs.join(", ")].filter(Boolean).join(": "),
    plugin: entity.plugin && [entity.plugin, entity.catalog].filter(Boolean).join(", listed in "),
    "hosted in": entity.hostedAt,
    "needed by": entity.neededBy?.join(", "),
    layer: entity.layer === "baseline" || entity.layer === "local" ? layerText(entity) : undefined,
    patch: entity.patch,
    members: entity.members?.join(", "),
    scripts: entity.scripts?.join(", "),
    variables: entity.variables?.join(", "),
    [exec?.trusted ? "trusted" : "untrusted"]: exec?.hash,
  });
  for (const invocation of exec?.commands ?? []) printLine(`    ${invocationLine(invocation)}`);
  if (outputs.length > 0) printLine("  outputs");
  const rows = outputs.map((output) => [output.state, output.path, output.adopted ? "(adopted)" : ""]);
  for (const line of align(rows)) printLine(`    ${line}`);
}

function invocationLine({ type, event, matcher, call, command, args = [] }: Invocation): string {
  const trigger = [event ?? type, matcher].filter(Boolean).join(" ");
  return `${trigger}  ${[command ?? JSON.stringify(call ?? ""), ...args].join(" ")}`;
}

function printTarget({ name, title, checked, places }: TargetDescription): void {
  printLine(`${name}: ${title} (checked against ${checked})`);
  for (const [scope, ofScope] of groupBy(places, (place) => place.scope)) {
    printLine(scope);
    printFacts(
      Object.fromEntries(
        ofScope.map(({ kind, paths, skipped }) => [kind, skipped ? `skipped: ${skipped}` : paths.join(", ")]),
      ),
    );
  }
}

function printSource({ source, url, ref, version, rules, items, passedOver }: Listing): void {
  printLine(source);
  printFacts({
    url,
    ref,
    version,
    "found by": rules.join(", "),
    offers: countKinds(items) || "nothing",
    installed: someOf(
      items.filter(({ installed }) => installed).map(({ selector }) => selector),
      20,
    ),
  });
  for (const [reason, files] of groupBy(passedOver, (file) => file.reason)) {
    const paths = someOf(unique(files.map(({ path }) => path)));
    // An error names its own file.
    const line = files[0].isError ? `passed over: ${reason}` : `passed over (${reason}): ${paths}`;
    printLine(fit(`  ${line}`, process.stdout, 2));
  }
}
