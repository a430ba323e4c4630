import { type ProgramId, parsePins, pinOf, type Review, shortHash } from "@palm/consent";
import { info, label, type Note, PalmError, plural, warning } from "@palm/core/internal";
import { REMOTE } from "@palm/targets";
import type { WriteOptions } from "../context";
import { installHint, withAnswers } from "../hints";
import type { Built } from "../render/render-entry";
import { commandLine, type Scope } from "../scope/scope";
import type { Wanted } from "../workspace/wanted";
import type { Workspace } from "../workspace/workspace";
import { idOf, isPending, type Pending } from "./programs";

/** Programs need a yes, and there is no one to ask. */
export class UntrustedPrograms extends PalmError {
  constructor(
    message: string,
    hint: string,
    readonly review: Review,
  ) {
    super("E_UNTRUSTED_EXEC", message, { hint });
  }
}

/** What has been said about programs in one command. It outlives a plan, since a plan may be made again. */
export interface Consent {
  /** The note for a program that is left out of the run. */
  leaveOut(workspace: Workspace, built: Built, isOptional: boolean): Note | undefined;
  /** Throws if there is a program to ask about and no one to ask. */
  assertAskable(review: Review, needsYes: boolean): void;
  /** Asks. False when the plan must be made again without what was declined. */
  ask(
    review: Review,
    pending: readonly Pending[],
    asker: { isNamed(wanted: Wanted): boolean; changes(): Promise<string> },
  ): Promise<boolean>;
  notes(review: Review): Note[];
}

export function createConsent(scope: Scope, command: WriteOptions & { words: readonly string[] }): Consent {
  const { consent } = scope.context;
  const { allowExec = [], words } = command;
  const allowsAll = allowExec.includes("all") && consent !== undefined;
  const isPinned = parsePins(allowExec.filter((pin) => pin !== "all"));
  const answered = new Set<string>();
  const declined = new Set<string>();
  const isAllowed = (program: ProgramId): boolean =>
    allowsAll || isPinned(program) || answered.has(pinOf(program));
  const open = ({ programs }: Review): Review["programs"] =>
    programs.filter((program) => !isAllowed(program));

  return {
    leaveOut(workspace, built, isOptional) {
      if (!isPending(workspace, built) || isAllowed(idOf(built))) return undefined;
      const { entry, source } = built.wanted;
      const install = (...flags: string[]): string =>
        installHint(workspace, { source: source.name, names: [label(entry)], flags });
      const entity = label(built.entry);
      if (declined.has(built.wanted.key)) {
        return warning(
          "left-out",
          "Declined, so not installed. palm.yaml now excludes it. To be asked again:",
          { entity, hint: install() },
        );
      }
      const hint = `see it:      ${install("--dry-run", "--review")}\ninstall it:  ${install()}`;
      return isOptional
        ? warning("left-out", `Left out, since it ${riskOf(built)}.`, {
            entity,
            hint,
            pin: pinOf(idOf(built)),
          })
        : undefined;
    },

    assertAskable(review, needsYes) {
      const count = open(review).length;
      if (consent || count === 0) return;
      const again = { words, force: command.force, yes: command.yes || needsYes };
      const hint = [
        `review:  ${commandLine(scope, [...withAnswers(again), "--dry-run", "--review"])}`,
        `then:    ${commandLine(scope, withAnswers({ ...again, allowExec: review.programs.map(pinOf) }))}`,
      ];
      const aboutAll = allowExec.includes("all") ? " --allow-exec all works only on a terminal." : "";
      const message = `${plural(count, "program needs", "programs need")} your consent, and there is no terminal to ask on.${aboutAll}`;
      throw new UntrustedPrograms(message, hint.join("\n"), review);
    },

    async ask(review, pending, { isNamed, changes }) {
      const programs = open(review);
      if (programs.length === 0) return true;
      if (await consent?.({ ...review, programs }, changes)) {
        for (const program of programs) answered.add(pinOf(program));
        return true;
      }
      const changed = programs.find(({ trusted }) => trusted);
      if (changed) {
        const message = `Declined, so nothing was written. ${label(changed)} stays as you trusted it, at ${changed.trusted}. To take it out:`;
        throw new PalmError("E_CANCELLED", message, { hint: commandLine(scope, ["remove", label(changed)]) });
      }
      const asked = pending.filter((item) => !isAllowed(idOf(item))).map(({ wanted }) => wanted);
      if (asked.some((wanted) => !wanted.plugin || isNamed(wanted))) {
        throw new PalmError("E_CANCELLED", "Declined, so nothing was written. To read it first:", {
          hint: commandLine(scope, [...words, "--dry-run", "--review"]),
        });
      }
      for (const { key } of asked) declined.add(key);
      return false;
    },

    notes: ({ programs }) =>
      programs.map((program) => {
        const how = answered.has(pinOf(program)) ? "" : ", as allowed by --allow-exec";
        return info("trusted", `Now trusted at ${shortHash(program.hash)}${how}.`, {
          entity: label(program),
        });
      }),
  };
}

function riskOf({ program }: Pending): string {
  return program.invocations.every(({ type }) => type === REMOTE) ? "is sent your variables" : "runs code";
}
