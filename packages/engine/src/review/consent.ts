import { type ProgramId, parsePins, pinOf, type Review, shortHash } from "@palm/consent";
import { info, label, type NextCommand, type Note, PalmError, plural, warning } from "@palm/core/internal";
import { REMOTE } from "@palm/targets";
import { AGAIN, spell } from "../hints";
import { installNext } from "../render/refusals";
import type { Built } from "../render/render-entry";
import type { Scope } from "../scope/scope";
import { isNamed, type Mode } from "../workspace/mode";
import type { Workspace } from "../workspace/workspace";
import { declined } from "./confirm";
import { idOf, isPending, type Pending } from "./programs";

/** Programs need a yes, and there is no one to ask. */
export class UntrustedPrograms extends PalmError {
  constructor(
    message: string,
    hint: string,
    readonly review: Review,
  ) {
    super("E_UNTRUSTED_EXEC", message, { hint, next: AGAIN });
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
    asker: { mode: Mode; changes(): Promise<string> },
  ): Promise<boolean>;
  notes(review: Review): Note[];
}

export function createConsent(scope: Scope): Consent {
  const { consent } = scope.context;
  const { allowExec = [], yes } = scope.call;
  const allowsAll = allowExec.includes("all") && consent !== undefined;
  const isPinned = parsePins(allowExec.filter((pin) => pin !== "all"));
  const answered = new Set<string>();
  const refused = new Set<string>();
  const isAllowed = (program: ProgramId): boolean =>
    allowsAll || isPinned(program) || answered.has(pinOf(program));
  const open = ({ programs }: Review): Review["programs"] =>
    programs.filter((program) => !isAllowed(program));

  return {
    leaveOut(workspace, built, isOptional) {
      if (!isPending(workspace, built) || isAllowed(idOf(built))) return undefined;
      const { entry, source } = built.wanted;
      const install = (more?: NextCommand): string =>
        spell(scope, { ...installNext(workspace, source.name, [label(entry)]), ...more });
      const entity = label(built.entry);
      if (refused.has(built.wanted.key)) {
        const message = "Declined, so not installed. palm.yaml now excludes it. To be asked again:";
        return warning("left-out", message, { entity, hint: install() });
      }
      if (!isOptional) return undefined;
      const hint = `see it:      ${install({ dryRun: true, review: true })}\ninstall it:  ${install()}`;
      return warning("left-out", `Left out, since it ${riskOf(built)}.`, {
        entity,
        hint,
        pin: pinOf(idOf(built)),
      });
    },

    assertAskable(review, needsYes) {
      const count = open(review).length;
      if (consent || count === 0) return;
      const again = { ...AGAIN, yes: yes || needsYes };
      const hint = [
        `review:  ${spell(scope, { ...again, allowExec: [], dryRun: true, review: true })}`,
        `then:    ${spell(scope, { ...again, allowExec: review.programs.map(pinOf) })}`,
      ];
      const message = `${plural(count, "program needs", "programs need")} your consent, and none was given.`;
      throw new UntrustedPrograms(message, hint.join("\n"), review);
    },

    async ask(review, pending, { mode, changes }) {
      const programs = open(review);
      if (programs.length === 0) return true;
      if (await consent?.({ ...review, programs }, changes)) {
        for (const program of programs) answered.add(pinOf(program));
        return true;
      }
      const changed = programs.find(({ trusted }) => trusted);
      if (changed) {
        const advice = `${label(changed)} stays as you trusted it, at ${changed.trusted}. To take it out:`;
        throw declined(advice, { run: "remove", names: [label(changed)] });
      }
      const asked = pending.filter((item) => !isAllowed(idOf(item))).map(({ wanted }) => wanted);
      // A plugin does without a member that is declined, unless the user named the member itself.
      if (asked.some((wanted) => !wanted.requiredBy || isNamed(mode, { ...wanted, requiredBy: undefined })))
        throw declined("To read it first:");
      for (const { key } of asked) refused.add(key);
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
