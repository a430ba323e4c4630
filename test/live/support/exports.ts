import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Files, writeFiles } from "./files.js";
import { createMachine, type Note } from "./machine.js";

/** A machine with one harness's export of these files, whose source is gone. Both paths have a space. */
export async function machineWithExport(files: Files, target: string) {
  const machine = await createMachine({ "README.md": "" });
  const [source, out] = [join(machine.home, "my plugin"), join(machine.home, "my export")];
  writeFiles(source, files);
  const { stdout } = await machine.palm("export", source, "--out", out, "--target", target, "--json");
  rmSync(source, { recursive: true });
  const { warnings = [], notes = [] }: Record<string, Note[]> = JSON.parse(stdout);
  return { ...machine, exported: join(out, target), warnings, notes };
}

export type ExportMachine = Awaited<ReturnType<typeof machineWithExport>>;
