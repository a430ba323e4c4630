// The package types only its main entry, which also pulls in Node's streams.
declare module "@iarna/toml/parse-string.js" {
  export default function parse(text: string): unknown;
}
