import { baseOf, foldersAbove, isWithin, PalmError, portableName, type Submodule } from "@palm/core/internal";
import { ignoredFolderReason } from "./conventions";
import { newOffer, type Offer, type PassedOver } from "./offer";
import { addressOf, type HostedAt } from "./plugins/find";

function addressOfSubmodule({ url, commit }: Submodule): HostedAt {
  return addressOf({ url, sha: commit });
}

/** Why a submodule's files are not there, with the command that installs them. */
function submoduleProblem(submodule: Submodule): PalmError {
  const message = `${submodule.path || "It"} is a git submodule, and palm fetches only what you name:`;
  const next = { run: "install", ...addressOfSubmodule(submodule), all: true, global: false };
  return new PalmError("E_SOURCE", message, { next });
}

/** Nothing shows what a submodule holds. It is taken for a skill in a `skills` folder, or in a source with nothing else. */
export function surveySubmodules(
  submodules: readonly Submodule[],
  found: readonly Offer[],
): { offers: Offer[]; passedOver: PassedOver[] } {
  const skills = found.filter(({ kind, path }) => kind === "skill" && path !== "");
  const isSkill = ({ path }: Submodule): boolean =>
    (found.length === 0 || foldersAbove(path).some((folder) => baseOf(folder) === "skills")) &&
    !ignoredFolderReason(path, new Set()) &&
    !skills.some((skill) => isWithin(path, skill.path));
  const offers = submodules.filter(isSkill).map((submodule) =>
    newOffer({
      kind: "skill",
      name: portableName(baseOf(submodule.path || submodule.url.replace(/\.git$/, ""))),
      path: submodule.path,
      root: "",
      hostedAt: addressOfSubmodule(submodule),
      problem: submoduleProblem(submodule),
    }),
  );
  const others = submodules.filter((submodule) => !isSkill(submodule));
  return { offers, passedOver: others.map(({ path }) => ({ path, reason: "a git submodule" })) };
}
