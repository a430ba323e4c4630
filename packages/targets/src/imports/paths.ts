import { resolvePath } from "@palm/core/internal";

// In a skill or in code, `@word` is far more often a package, a person or a decorator than a file. These rules tell
// them apart by name alone, since a render must not depend on which files one machine has.

const DATA_EXTENSIONS = new Set(
  `env json jsonc json5 yaml yml toml ini cfg conf config properties xml plist txt csv tsv log sql db sqlite sqlite3
  pem key crt cer der p8 p12 pfx ppk jks keystore gpg asc kdbx ovpn tfvars tfstate secret secrets token local bak`.split(
    /\s+/,
  ),
);

const SOURCE_EXTENSIONS = new Set(
  `md mdx mdc rst html css js jsx mjs cjs ts tsx py rb go rs java kt swift c h cpp cs php sh bash zsh ps1 tf gradle
  lock ipynb pdf png jpg jpeg docx xlsx`.split(/\s+/),
);

const SECRET_NAME = /^(?:\w*[_-])?(?:secrets?|credentials?|creds|tokens?|passw(?:or)?ds?|api[_-]?keys?)$/i;
const SECRET_FILE = /^(?:id_\w+|keys|kubeconfig|private(?:[_-]key)?)$/i;

const segmentsOf = (path: string): string[] => path.split(/[/\\]/);

function extensionOf(path: string): string {
  const name = segmentsOf(path).at(-1) ?? "";
  return name.includes(".") ? name.slice(name.lastIndexOf(".") + 1).toLowerCase() : "";
}

/** Whether a path, taken from `folder`, leads out of the root that the folder is in. */
export function leavesRoot(path: string, folder = ""): boolean {
  return /^~(?:[/\\]|$)/.test(path) || resolvePath(folder, path.replaceAll("\\", "/")) === undefined;
}

/** A path that climbs, goes through a dotfile, or is named for a secret. */
export function isSensitive(path: string): boolean {
  const isNamed = (name: string): boolean => SECRET_NAME.test(name.slice(-40)) || SECRET_FILE.test(name);
  const segments = segmentsOf(path);
  // `@Environment(\.locale)` is a call, and `.+` part of a pattern.
  if (/^\w+\(/.test(path) && !segments.includes("..")) return false;
  return segments.some((name) => (name !== "." && /^\.(?!\.?[+*])/.test(name)) || isNamed(name));
}

/** A path at which a project may keep something that is not for others' eyes. */
export function isPrivate(path: string): boolean {
  return isSensitive(path) || path.includes(".local.") || DATA_EXTENSIONS.has(extensionOf(path));
}

/** In prose any extension shows a file. In code only a known one does, since `@app.route` is a decorator. */
export function isFileLike(path: string, isProse: boolean): boolean {
  const extension = extensionOf(path);
  return (
    /^(?:\.?[/\\]|~[/\\]|[A-Za-z]:[/\\]Users)/.test(path) ||
    isPrivate(path) ||
    (isProse ? /^[a-z]\w*$/.test(extension) : SOURCE_EXTENSIONS.has(extension))
  );
}
