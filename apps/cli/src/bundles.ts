// Compiling palm's code would take a third of a short run. So the build saves what V8 compiled, and a start on the
// same Node picks that up. Any other Node compiles as usual.

interface Bundles {
  program: typeof import("./program");
  commands: typeof import("./commands");
}

// An import would run the lazy getters of these modules, which load much that palm never uses.
const { existsSync, readFileSync, writeFileSync } = process.getBuiltinModule("fs");
const { Script } = process.getBuiltinModule("vm");

interface Bundle<Exports> {
  exports: Exports;
  /** Saves all of it that has been compiled so far. */
  saveCompiled(): void;
}

export function openBundle<Name extends keyof Bundles>(name: Name): Bundle<Bundles[Name]> {
  const source = new URL(`bundles/${name}.js`, import.meta.url);
  const compiled = new URL(
    `bundles/${name}.${process.version}-${process.platform}-${process.arch}.v8`,
    import.meta.url,
  );
  const script = new Script(readFileSync(source, "utf8"), {
    filename: `palm/${name}.js`,
    cachedData: existsSync(compiled) ? readFileSync(compiled) : undefined,
  });
  const module = { exports: {} as Bundles[Name] };
  script.runInThisContext()(module);
  return { exports: module.exports, saveCompiled: () => writeFileSync(compiled, script.createCachedData()) };
}
