/**
 * A palm command as data, in the fields of its request. Without `run`, it is the command that failed, with these changes.
 * @beta
 */
export interface NextCommand {
  /** The words that name it, such as `install` or `list sources`. */
  run?: string;
  /** Shows its help, and does nothing else. */
  help?: boolean;
  /** Replaces one of the names that were typed. */
  swap?: { typed: string; meant: string };
  /** Whether `--force`, `--yes` and `--allow-exec` are repeated as they were given. */
  keepsAnswers?: boolean;
  global?: boolean;
  local?: boolean;
  force?: boolean;
  yes?: boolean;
  allowExec?: readonly string[];
  dryRun?: boolean;
  review?: boolean;
  source?: string;
  names?: readonly string[];
  kind?: string;
  all?: boolean;
  targets?: readonly string[];
  as?: string;
  at?: string;
  sourceName?: string;
  root?: string;
  only?: readonly string[];
  exclude?: readonly string[];
  from?: string;
  to?: string;
  drop?: boolean;
  ours?: boolean;
}

/** The running command once more, as it was typed. */
export const AGAIN: NextCommand = { keepsAnswers: true };
