import type { Target } from "../target";
import { claude } from "./claude";
import { codex } from "./codex";
import { copilot } from "./copilot";
import { cursor } from "./cursor";
import { gemini } from "./gemini";
import { opencode } from "./opencode";

/** The built-in targets. A file that shows no format is read in that of the first. */
export const TARGETS: readonly Target[] = [claude, codex, copilot, cursor, gemini, opencode];
