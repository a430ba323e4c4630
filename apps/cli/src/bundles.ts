// Compiling palm's code would take a third of a short run. So the build saves what V8 compiled, and a start on the
// same Node picks that up. Any other Node compiles as usual.

interface Bundles {
  program: typeof import("./program");
  commands: typeof import("./commands");
}

// An import would run the lazy getters of these modules, which load much that palm never uses.
const { existsSync, readFileSync, writeFileSync } = process.getBuiltinModule("fs");
const { createHash } = process.getBuiltinModule("crypto");
const { Script } = process.getBuiltinModule("vm");

interface Bundle<Exports> {
  exports: Exports;
  /** Saves all of it that has been compiled so far. */
  saveCompiled(): void;
}

const SEAL_BYTES = 32;

export function openBundle<Name extends keyof Bundles>(
  name: Name,
  { isAfresh = false } = {},
): Bundle<Bundles[Name]> {
  const source = readFileSync(new URL(`bundles/${name}.cjs`, import.meta.url));
  const file = new URL(
    `bundles/${name}.${process.version}-${process.platform}-${process.arch}.v8`,
    import.meta.url,
  );
  // V8 notices neither an edit that keeps the source's length, nor damage to what it saved, and crashes on that.
  const sealOf = (code: Buffer): Buffer => createHash("sha256").update(source).update(code).digest();
  const saved = !isAfresh && existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const [seal, code] = [saved.subarray(0, SEAL_BYTES), saved.subarray(SEAL_BYTES)];
  const script = new Script(source.toString(), {
    filename: `palm/${name}.cjs`,
    cachedData: code.length > 0 && seal.equals(sealOf(code)) ? code : undefined,
  });
  const module = { exports: {} as Bundles[Name] };
  script.runInThisContext()(module);
  return {
    exports: module.exports,
    saveCompiled() {
      const compiled = script.createCachedData();
      writeFileSync(file, Buffer.concat([sealOf(compiled), compiled]));
    },
  };
}
