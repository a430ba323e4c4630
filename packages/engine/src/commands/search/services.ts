import { info, type Json, type Note, PalmError, plural, settled, warning } from "@palm/core/internal";
import { getJson, type Service, serviceError } from "@palm/sources/internal";
import type * as z from "zod";
import type { Context } from "../../context";
import { DEADLINE_MS, type SearchCandidate, type SearchResults } from "./candidate";

/** One search's talk with one service. */
export interface Inquiry {
  /** GETs a reply of this shape, within what is left of the deadline. */
  get<T>(path: string, shape: z.ZodType<T>): Promise<T>;
  /** The items of a reply that have this shape. The others are counted in a warning. */
  valid<T>(items: readonly unknown[], shape: z.ZodType<T>): T[];
  /** Keeps candidates, even if a later page fails. */
  add(candidates: readonly SearchCandidate[]): void;
}

/** Runs `ask`, and turns whatever goes wrong with the service into a warning that names it. */
export async function inquire(
  context: Context,
  service: Service,
  ask: (inquiry: Inquiry) => Promise<void>,
): Promise<SearchResults> {
  if (service.url === "off") return { candidates: [], notes: [], wasSearched: false };
  if (context.offline) {
    const note = info("not-searched", `${service.name} was not searched, since --offline is set.`);
    return { candidates: [], notes: [note], wasSearched: false };
  }
  const deadline = Date.now() + DEADLINE_MS;
  const candidates: SearchCandidate[] = [];
  let invalid = 0;
  const failure = await settled(
    ask({
      async get(path, shape) {
        const reply: Json = await getJson(service, path, {
          ...context,
          timeoutMs: Math.max(1, deadline - Date.now()),
        });
        const { data, success } = shape.safeParse(reply);
        if (!success) throw serviceError(service, "E_PARSE", "sent a reply that is no list of results");
        return data;
      },
      valid(items, shape) {
        const kept = items.flatMap((item) => shape.safeParse(item).data ?? []);
        invalid += items.length - kept.length;
        return kept;
      },
      add(more) {
        for (const candidate of more) candidates.push(candidate);
      },
    }),
  );
  const unreadable =
    invalid > 0 &&
    serviceError(service, "E_PARSE", `sent ${plural(invalid, "result")} that palm cannot read`);
  const errors = [failure, unreadable].filter((error) => error instanceof PalmError);
  const loss = candidates.length > 0 ? "Some of its hits may be missing." : "Its hits are missing.";
  const notes = errors.map(({ message }): Note => warning("not-searched", `${message} ${loss}`));
  return { candidates, notes, wasSearched: errors.length === 0 || candidates.length > 0 };
}
