import { spawnSync } from "node:child_process";

// SIOCSIFFLAGS with IFF_UP, for machines without iproute2.
const IOCTL = `import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))`;
const RAISE_LOOPBACK = `{ ip link set lo up 2>/dev/null || python3 -c '${IOCTL}'; } && exec "$@"`;

/** Root needs no user namespace, and some containers allow it none. */
const UNSHARE_FLAGS = [["--net"], ["--net", "--map-root-user"]];

/**
 * Finds how this machine runs a command in a network namespace that has only loopback.
 * @returns {{ flags: string[] } | { reason: string }} The arguments of `unshare` that go before the command.
 */
export function findIsolation() {
  if (process.platform !== "linux") return { reason: "network namespaces need Linux" };
  let reason = "";
  for (const namespaces of UNSHARE_FLAGS) {
    const flags = [...namespaces, "sh", "-c", RAISE_LOOPBACK, "sh"];
    const probe = [process.execPath, "-p", "Object.keys(os.networkInterfaces()).join()"];
    const { stdout, stderr, error } = spawnSync("unshare", [...flags, ...probe], { encoding: "utf8" });
    if (stdout?.trim() === "lo") return { flags };
    reason = error?.message ?? (stderr.trim() || `the namespace has these interfaces: ${stdout.trim()}`);
  }
  return { reason };
}
