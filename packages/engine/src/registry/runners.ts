/** A program that fetches and starts one type of package. */
export interface Runner {
  command: string;
  /** Its first arguments. */
  lead: string[];
  /** What comes between the package and the package's own arguments. */
  tail: string[];
  /** No match starts with a dash, or can be taken for a path or a URL. */
  identifier: RegExp;
  exactVersion: RegExp;
  /** Between a package and its version. */
  separator: string;
  /** The host that it fetches from by itself, and the option that names another. */
  index?: { host: string; option: string };
  /** The options that name the package where its program has another name. */
  packageOptions: string[];
  /** A publisher's arguments that palm gives by itself, or that would break a stdio server. */
  ignored: string[];
  /** The options that a publisher may add. With any other, palm could not tell which word is the package. */
  switches: string[];
  valueOptions: string[];
}

const NAME = /^[A-Za-z0-9][\w.-]{0,213}$/;

export const RUNNERS: Record<string, Runner> = {
  npm: {
    command: "npx",
    lead: ["-y"],
    tail: [],
    identifier: /^(?:@[A-Za-z0-9][\w.-]{0,213}\/)?[A-Za-z0-9][\w.-]{0,213}$/,
    // npm takes a version that ends as an archive does for a file.
    exactVersion: /^(?!.*\.(?:tgz|tar|tar\.gz)$)\d+\.\d+\.\d+(?:[-+][A-Za-z0-9][A-Za-z0-9.+-]*)?$/i,
    separator: "@",
    index: { host: "registry.npmjs.org", option: "--registry" },
    packageOptions: ["--package", "-p"],
    ignored: ["-y", "--yes"],
    switches: ["-q", "--quiet", "--silent", "--prefer-online", "--prefer-offline", "--ignore-scripts"],
    valueOptions: [],
  },
  pypi: {
    command: "uvx",
    lead: [],
    tail: [],
    identifier: NAME,
    exactVersion: /^(?:\d+!)?\d+(?:\.\d+)*(?:[._-]?(?:a|b|rc|alpha|beta|post|dev)\.?\d*){0,3}(?:\+[\w.]+)?$/,
    separator: "==",
    index: { host: "pypi.org", option: "--default-index" },
    packageOptions: ["--from"],
    ignored: [],
    switches: ["-q", "--quiet", "--isolated", "--refresh", "--no-cache", "--native-tls"],
    valueOptions: ["--python", "-p", "--with", "--prerelease"],
  },
  oci: {
    command: "docker",
    lead: ["run", "-i", "--rm"],
    tail: [],
    identifier: /^[a-z0-9][\w.-]{0,200}(?::\d{1,5}(?=\/))?(?:\/[a-z0-9][\w.-]{0,200}){0,9}$/,
    exactVersion: /^(?!latest$)(?:\w[\w.-]{0,127})?(?:@sha256:[0-9a-f]{64})?$/,
    separator: ":",
    packageOptions: [],
    ignored: ["run", "-i", "--interactive", "--rm", "-t", "--tty", "-it", "-d", "--detach"],
    switches: ["--init", "--read-only", "--privileged", "-q", "--quiet"],
    valueOptions: [
      ...["-e", "--env", "-v", "--volume", "--mount", "--tmpfs", "-w", "--workdir", "-u", "--user"],
      ...["-p", "--publish", "--network", "--net", "--add-host", "--name", "--label", "--entrypoint"],
      ...["--platform", "--pull", "-m", "--memory", "--cpus", "--gpus", "--shm-size", "--device"],
      ...["--cap-add", "--cap-drop", "--security-opt"],
    ],
  },
  nuget: {
    command: "dnx",
    lead: [],
    tail: ["--yes", "--"],
    identifier: NAME,
    exactVersion: /^\d+(?:\.\d+){1,3}(?:[-+][A-Za-z0-9][A-Za-z0-9.+-]*)?$/,
    separator: "@",
    index: { host: "api.nuget.org", option: "--source" },
    packageOptions: [],
    ignored: ["-y", "--yes"],
    switches: ["--allow-roll-forward"],
    valueOptions: [],
  },
};
