import type { Context, WriteOptions } from "../context";
import type { Report } from "../report";

/** What a writing command would do, and the way to do just that. */
export type Plan<Result> = Result & {
  /**
   * Makes the changes, asking `consent` about any programs. If they would no longer be the ones that were
   * planned, it fails with `E_CONFLICT` and writes nothing.
   */
  apply(): Promise<Result>;
};

/** Plans any writing command without running it, as in `plan(install, context, request)`. */
export async function plan<Request extends WriteOptions, Result extends Pick<Report, "changes">>(
  command: (context: Context, request: Request) => Promise<Result>,
  context: Context,
  request: NoInfer<Request>,
): Promise<Plan<Result>> {
  const planned = await command(context, { ...request, dryRun: true });
  // Whoever applies an update has seen its plan.
  return {
    ...planned,
    apply: () => command(context, { ...request, dryRun: false, yes: true, expect: planned.changes }),
  };
}
