import { baseOf, isSafeName, label, portableName, quietly } from "@palm/core/internal";
import { parseAddress, type Service } from "@palm/sources/internal";
import * as z from "zod";
import { urlBreach } from "../../resolve/policy";
import type { SearchCandidate, SearchResults, SearchScope } from "./candidate";
import { inquire } from "./services";
import { lockedFrom } from "./standing";

const LIMIT = 20;

const reply = z.object({ skills: z.array(z.unknown()) });

/** `source` is a repository on GitHub, or the host of a site that publishes skills. `id` ends in the skill's name. */
const pointer = z
  .object({
    id: z.string().optional(),
    skillId: z.string().optional(),
    name: z.string().optional(),
    source: z
      .string()
      .regex(/^[A-Za-z0-9](?:[\w-]{0,99}\/(?!\.+$)[\w.-]{1,100}|[\w-]{0,62}\.[\w.-]{1,190})$/),
    installs: z.number().nonnegative().catch(0),
  })
  .transform(({ id, skillId, name, ...rest }) => ({
    ...rest,
    name: skillId ?? (id ? baseOf(id) : name) ?? "",
  }))
  // A plugin's skill can be listed as `plugin:skill`.
  .refine(({ name }) => name.length < 200 && name.split(":").every(isSafeName));

/** The index knows only names, so its hits are pointers that `install` looks up in the repository. */
export function searchSkillsIndex(here: SearchScope, query: string): Promise<SearchResults> {
  const { context } = here.workspace.scope;
  const url = context.env.PALM_SKILLS_API || "https://skills.sh";
  const service: Service = { name: "The skills.sh index", url, variable: "PALM_SKILLS_API" };
  return inquire(context, service, async ({ get, valid, add }) => {
    const { skills } = await get(
      `/api/search?${new URLSearchParams({ q: query, limit: `${LIMIT}` })}`,
      reply,
    );
    add(valid(skills.slice(0, 5 * LIMIT), pointer).map((one) => candidateOf(here, one)));
  });
}

function candidateOf(
  here: SearchScope,
  { name, source, installs }: z.infer<typeof pointer>,
): SearchCandidate {
  const address = quietly(() => parseAddress(source));
  const url = address?.type === "git" ? address.url : undefined;
  const kind = "skill";
  return {
    kind,
    name,
    source,
    installs,
    foundIn: "skills-index",
    problem: url ? undefined : "It comes from a website, and palm fetches only git repositories.",
    standing: () => ({
      request: { source, names: [label({ kind, name })] },
      installed: lockedFrom(here, { type: "git", url: url ?? source, root: "" }).some(
        (entry) =>
          entry.kind === kind && portableName(baseOf(entry.from ?? entry.name)) === portableName(name),
      ),
      forbidden: url && urlBreach(here.workspace, url),
    }),
  };
}
