import { isBuiltin } from "node:module";
import { posix } from "node:path";
import ts from "typescript";

/** `isPure` also covers the packages that only read a Tree: they are handed it, and open nothing. */
const PACKAGES = {
  "@palm/core": { layer: 0, isPure: true },
  "@palm/merge": { layer: 1, isPure: true },
  "@palm/guard": { layer: 1, isPure: true },
  "@palm/sources": { layer: 1 },
  "@palm/disk": { layer: 1 },
  "@palm/manifest": { layer: 2, isPure: true },
  "@palm/lock": { layer: 2, isPure: true },
  "@palm/targets": { layer: 2, isPure: true },
  "@palm/discover": { layer: 3, isPure: true },
  "@palm/consent": { layer: 3, isPure: true },
  "@palm/engine": { layer: 4, namesNoHarness: true },
  // Its contract runs git and sh, which it finds on the PATH of the test.
  "@palm/testkit": { layer: 5, mayUse: ["process.env"] },
  "@palm/cli": { layer: 5, isApp: true, namesNoHarness: true },
};

// A list of what is allowed, since `module`, `process` and `worker_threads` lead to I/O as surely as `fs`.
const PURE_BUILTINS = ["crypto", "buffer", "util", "path/posix"];
const IO_PACKAGES = ["@palm/sources", "@palm/disk", "simple-git"];
const DEPENDENCY_KEYS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

/** One line per broken rule. `sources` maps paths from the package's folder to their text. */
export function violations({ manifest, sources }, harnessIds) {
  const rules = PACKAGES[manifest.name];
  if (!rules) return [`${manifest.name} is not in the layer table`];
  const declared = DEPENDENCY_KEYS.flatMap((key) => Object.keys(manifest[key] ?? {}));
  return [
    ...declared.flatMap((name) => importFaults(name, rules)).map((fault) => `package.json ${fault}`),
    ...Object.entries(sources).flatMap(([path, text]) =>
      sourceFaults(path, text, rules, harnessIds).map((fault) => `${path} ${fault}`),
    ),
  ];
}

function sourceFaults(path, text, rules, harnessIds) {
  const nodes = nodesOf(ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true));
  const imports = ts.preProcessFile(text, true, true).importedFiles.map(({ fileName }) => fileName);
  const leadsTo = (name, folder) =>
    name.startsWith(".") && posix.join(posix.dirname(path), name).startsWith(folder);
  const leavesPackage = (name) => leadsTo(name, "..");
  const isBelowCommands = !rules.isApp && path !== "src/index.ts" && !path.startsWith("src/commands/");
  const leadsUp = (name) => isBelowCommands && leadsTo(name, "src/commands/");
  const usesProcess = nodes.some((node) => ts.isIdentifier(node) && node.text === "process");
  const help = path === "src/command-table.ts" ? nodes.filter(isHelp) : [];
  const rest = help.reduce((left, node) => left.replace(node.getText(), ""), text);
  const isNamed = (id) => new RegExp(`(?<![a-z0-9])${id}(?![a-z0-9])`, "i").test(rest);
  return [
    ...imports.flatMap((name) => importFaults(name, rules)),
    ...imports.filter(leavesPackage).map((name) => `imports ${name}, which is outside the package`),
    ...imports.filter(leadsUp).map((name) => `imports ${name}, which is a command`),
    ...(rules.isPure && usesProcess ? ["uses process"] : []),
    ...(rules.isApp
      ? []
      : nodes
          .filter(isAmbient)
          .filter(() => !rules.isPure || !usesProcess)
          .filter((node) => !rules.mayUse?.includes(node.getText()))
          .map((node) => `uses ${node.getText()}`)),
    ...(rules.namesNoHarness ? harnessIds.filter(isNamed).map((id) => `names the harness ${id}`) : []),
  ];
}

function importFaults(specifier, { layer, isPure }) {
  const name = specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");
  if (name.startsWith("@palm/") && !(PACKAGES[name]?.layer < layer)) {
    return [`imports ${name}, which is not in a lower layer`];
  }
  const doesIo = isBuiltin(specifier)
    ? !PURE_BUILTINS.includes(specifier.replace("node:", ""))
    : IO_PACKAGES.includes(name);
  return isPure && doesIo ? [`imports ${specifier}, which does I/O`] : [];
}

/** A library prints nothing, never exits, and takes its environment and its folder from its caller. */
function isAmbient(node) {
  const isForbidden =
    /^(console\.\w+|process\.(cwd|chdir|exit|exitCode|argv|stdin|stdout|stderr|env)|homedir\(\))$/;
  return (
    (ts.isPropertyAccessExpression(node) || ts.isCallExpression(node)) && isForbidden.test(node.getText())
  );
}

function isHelp(node) {
  return ts.isPropertyAssignment(node) && node.name.getText() === "help";
}

function nodesOf(file) {
  const nodes = [];
  const visit = (node) => {
    nodes.push(node);
    ts.forEachChild(node, visit);
  };
  visit(file);
  return nodes;
}
