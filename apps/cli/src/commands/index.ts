import { run as adopt } from "./adopt";
import { run as cache } from "./cache";
import { run as check } from "./check";
import { run as completion } from "./completion";
import { run as create } from "./create";
import { run as describe } from "./describe";
import { run as diff } from "./diff";
import { run as importManifest } from "./import";
import { run as init } from "./init";
import { run as install } from "./install";
import { run as list } from "./list";
import { run as outdated } from "./outdated";
import { run as preview } from "./preview";
import { run as remove } from "./remove";
import { run as scan } from "./scan";
import { run as schema } from "./schema";
import { runDisable, runEnable } from "./switch";
import { run as update } from "./update";

export { execute, failUsage } from "../session";

export const HANDLERS = {
  adopt,
  cache,
  check,
  completion,
  create,
  describe,
  diff,
  import: importManifest,
  init,
  install,
  list,
  outdated,
  preview,
  remove,
  scan,
  schema,
  update,
  disable: runDisable,
  enable: runEnable,
};
