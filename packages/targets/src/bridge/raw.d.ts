/** A file's text. Vitest reads the suffix itself, and raw-text.ts at the root does for the builds. */
declare module "*?raw" {
  const text: string;
  export default text;
}
