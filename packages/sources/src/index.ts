export { folderTree } from "./folder";
