export { type FileSystem, realFileSystem } from "./files";
