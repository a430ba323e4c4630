import { BINARY, run } from "./world";

// Node cannot open a pseudo-terminal without a native module; Python's standard library can.
const DRIVER = `
import fcntl, json, os, pty, re, signal, struct, sys, termios
answers = json.loads(sys.argv[1])
pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 40, int(os.environ["COLUMNS"]), 0, 0))
    os.execv(sys.argv[2], sys.argv[2:])
signal.alarm(40)
unanswered = b""
while True:
    try:
        data = os.read(terminal, 65536)
    except OSError:
        break
    if not data:
        break
    sys.stdout.buffer.write(data)
    unanswered += data
    # A list hides the cursor once, so a redraw of it is no new question.
    if re.search(rb"\\[y/N[^\\]]*\\] $|\\x1b\\[\\?25l.*\\xe2\\x94\\x94", unanswered, re.S):
        unanswered = b""
        answer = answers.pop(0) if answers else "\\x03"
        # An Enter after Ctrl-C could be read before the signal arrives.
        os.write(terminal, (answer if answer == "\\x03" else answer + "\\r").encode())
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
`;

export const CTRL_C = "\x03";

/**
 * Runs palm on a real pseudo-terminal, and types the next answer and Enter at each `[y/N]` question or list
 * to pick from, which ends with `└`. A question too many gets Ctrl-C. Gives the exit code, the screen's text and the
 * questions. `COLUMNS` in `moreEnv` sets the width.
 */
export const onTerminal = (world, args, answers, moreEnv) =>
  programOnTerminal(world, [process.execPath, BINARY, ...args], answers, moreEnv);

/** `onTerminal` for any program, given by its full path. */
export async function programOnTerminal({ project, env }, argv, answers = [], moreEnv = {}) {
  const command = ["-c", DRIVER, JSON.stringify(answers), ...argv];
  const { code, output } = await run("python3", command, {
    cwd: project.path,
    env: { ...env, TERM: "xterm", NO_COLOR: "1", PAGER: "cat", COLUMNS: "120", ...moreEnv },
  });
  const screen = output.replaceAll("\r\n", "\n");
  return { code, screen, questions: screen.match(/[A-Z][^\n?]*\? +\[y\/N[^\]]*\]/g) ?? [] };
}

export const CLEAR_LINE = "\r\x1b[2K";

/** A screen as it is left, once each progress line has been written over. */
export const settled = (screen) =>
  screen
    .split("\n")
    .map((line) => line.split(CLEAR_LINE).at(-1))
    .join("\n");
