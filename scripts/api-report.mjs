// Keeps each package's api.md equal to what its entry point exports. Run it after `npm run build`.
// It fails on a difference, and with --update writes the reports instead.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Extractor, ExtractorConfig } from "@microsoft/api-extractor";

const PACKAGES = fileURLToPath(new URL("../packages", import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), "palm-api-"));

function reportOf(name) {
  const folder = join(PACKAGES, name);
  const entry = join(folder, "dist/index.d.ts");
  const config = ExtractorConfig.prepare({
    configObject: {
      projectFolder: folder,
      mainEntryPointFilePath: entry,
      compiler: {
        overrideTsconfig: {
          files: [entry],
          compilerOptions: {
            module: "ESNext",
            moduleResolution: "Bundler",
            lib: ["ES2023"],
            types: ["node"],
            skipLibCheck: true,
          },
        },
      },
      newlineKind: "lf",
      apiReport: {
        enabled: true,
        reportFileName: name,
        reportFolder: scratch,
        reportTempFolder: join(scratch, "new"),
        includeForgottenExports: true,
      },
    },
    packageJsonFullPath: join(folder, "package.json"),
  });
  const messageCallback = (message) => {
    if (message.logLevel === "error") throw new Error(`${name}: ${message.text}`);
    message.handled = true;
  };
  Extractor.invoke(config, { localBuild: true, messageCallback });
  // Members that their names explain need no comment. Exports do.
  return readFileSync(join(scratch, `${name}.api.md`), "utf8").replace(
    /^ +\/\/ \(undocumented\)\n|^\/\/ \(No @packageDocumentation.*\n\n/gm,
    "",
  );
}

/** A signature must be written in types that a user can import, and every export needs a doc comment. */
function faultsIn(name, reports) {
  const report = reports.get(name);
  const imported = [...report.matchAll(/^import \{ (\w+)(?: as \w+\S*)? \} from '@palm\/(\w+)\/internal/gm)];
  const isPublic = ([, type, owner]) => new RegExp(`^export \\w+ ${type}\\b`, "m").test(reports.get(owner));
  return [
    ...imported
      .filter((match) => !isPublic(match))
      .map(([, type, owner]) => `uses ${type}, which @palm/${owner} does not export`),
    ...[...report.matchAll(/\(undocumented\)\nexport \w+ (\w+)/g)].map(
      ([, type]) => `exports ${type} without a doc comment`,
    ),
    ...[...report.matchAll(/^(?:interface|type|class) (\w+)/gm)].map(
      ([, type]) => `uses ${type} and does not export it`,
    ),
  ];
}

const reports = new Map(readdirSync(PACKAGES).map((name) => [name, reportOf(name)]));
rmSync(scratch, { recursive: true });
const faults = [...reports].flatMap(([name, report]) => {
  const path = join(PACKAGES, name, "api.md");
  if (process.argv.includes("--update")) writeFileSync(path, report);
  const isStale = !existsSync(path) || readFileSync(path, "utf8").replaceAll("\r\n", "\n") !== report;
  const stale = isStale ? ["differs from its api.md. If that is meant: npm run api -- --update"] : [];
  return [...faultsIn(name, reports), ...stale].map((fault) => `@palm/${name} ${fault}`);
});
console.log(faults.join("\n") || `The API of ${reports.size} packages is as their reports say.`);
process.exitCode = faults.length > 0 ? 1 : 0;
