// Each export is the handler of the command of that name.
export { run as check } from "./check";
export { run as completion } from "./completion";
export { run as describe } from "./describe";
export { run as export } from "./export";
export { run as install } from "./install";
export { run as list } from "./list";
export { run as outdated } from "./outdated";
export { run as preview } from "./preview";
export { run as scan } from "./scan";
export { run as search } from "./search";
export { cache, diff, schema } from "./utilities";
export {
  adopt,
  create,
  disable,
  enable,
  importManifest as import,
  init,
  patch,
  remove,
  update,
} from "./writing";
