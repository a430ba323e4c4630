import { decode, encode } from "@palm/core/internal";
import { hashOf, openShared } from "@palm/merge";
import { pairUp } from "../../src/plan/observe";
import { makePlan } from "../../src/plan/plan";

/** Real paths equal the paths in the scope, and a file's text stands in for its hash. */
const claimAt = (path, owner) => ({ owner, isProgram: false, real: path, direct: path, subfolders: [] });

/** A claim on a whole file. */
export const file = (path, text, { owner = "skill:tdd", adopted } = {}) => ({
  ...claimAt(path, owner),
  locked: { type: "file", path, hash: text, executable: false, adopted },
  output: { type: "file", path, bytes: encode(text), executable: false },
});

/** A claim on one server in `.mcp.json`. */
export function server(key, value, { owner = `mcp:${key}` } = {}) {
  const [path, container] = [".mcp.json", { format: "json", at: ["mcpServers"], holds: "keys" }];
  const output = { type: "fragment", path, container, key, value };
  const locked = { type: "fragment", path, at: "/mcpServers", id: key, hash: hashOf(output) };
  return { ...claimAt(path, owner), container, output, locked };
}

/** What `observe` would read from a disk that holds this map of paths to texts. */
function onDisk(disk, claims, strays) {
  const files = new Map();
  const look = (path) => {
    const by = Object.keys(disk).filter(
      (other) => path.startsWith(`${other}/`) || other.startsWith(`${path}/`),
    );
    const absent = by.length > 0 ? { type: "blocked", by } : { type: "missing" };
    const state = path in disk ? { type: "file", hash: disk[path] } : absent;
    const shared = path.endsWith(".json") ? openShared(disk[path] ?? "", "json", path) : undefined;
    files.set(path, { state, shown: path, isStaged: false, shared });
  };
  for (const path of [...claims.map(({ real }) => real), ...Object.keys(disk)]) look(path);
  const sight = ({ real, container, locked }) => {
    const found = container && files.get(real).shared.find({ container, id: locked.id });
    const hash = container ? found?.hash : disk[real];
    const condition = hash === undefined ? "missing" : hash === locked.hash ? "intact" : "changed";
    return { condition, found, isUnmerged: false };
  };
  return { files, claims: new Map(claims.map((claim) => [claim, sight(claim)])), strays };
}

/**
 * Plans from three states. `verdicts` has one per output, `actions` one line per change in their order, and
 * `texts` what each write puts there.
 */
export function planOf({ wanted = [], last = [], disk = {}, strays = [], ...options }) {
  const plan = makePlan(pairUp(wanted, last), onDisk(disk, [...wanted, ...last], strays), {
    force: false,
    isPrivate: false,
    ...options,
    overwritten: new Set(options.overwritten),
    takenOver: new Set(options.takenOver),
    shared: new Map(Object.entries(options.shared ?? {})),
  });
  const writes = plan.changes.filter(({ content }) => content);
  return {
    ...plan,
    verdicts: plan.steps.map(({ verdict }) => verdict),
    actions: plan.changes.map(
      ({ path, content, backupAs }) =>
        `${backupAs ? "back up and " : ""}${content ? "write" : "delete"} ${path}`,
    ),
    texts: Object.fromEntries(writes.map(({ path, content }) => [path, decode(content.bytes)])),
  };
}
