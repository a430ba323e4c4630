// Stops a force-push typed by mistake. It reads words, not shell syntax, so it is no security boundary.
import { json } from "node:stream/consumers";

const FORCING = /^(--force|-[a-z]*f[a-z]*|\+.+)$/;

function isForcePush(command) {
  const words = command.trim().split(/\s+/);
  const push = words.indexOf("push");
  return push > 0 && words.slice(0, push).includes("git") && words.slice(push).some((w) => FORCING.test(w));
}

const event = await json(process.stdin);
if ((event.tool_input?.command ?? "").split(/[;&|\n]/).some(isForcePush)) {
  // Gemini CLI blocks on exit code 2 only when there is a message too.
  console.error("A force-push can erase a teammate's commits. Use --force-with-lease.");
  process.exitCode = 2;
}
