import { label, PalmError, pickBy, quietly, type Server } from "@palm/core/internal";
import { type Entry, MANIFEST_FILE } from "@palm/manifest";
import type { RegistryEntry } from "../../registry/entry";
import { type Field, inputsOf } from "../../registry/fields";
import { variableFor } from "../../registry/fill";
import { fieldsAt, type Given, givenIn, valuesIn } from "../../registry/given";
import { launchesOf, type RegistryLaunch } from "../../registry/launches";
import { spellRelease } from "../../registry/name";
import { RUNNERS } from "../../registry/runners";
import { readDeclared } from "../../resolve/inline-definition";

/** An installed server as palm.yaml has it now. */
export function serverOf({ name, definition = {} }: Entry): Server {
  return readDeclared(name, definition, MANIFEST_FILE).entity;
}

/** The type of launch that a server is. Undefined for a command that palm did not write. */
export function typeOf({ command, transport }: Server): string | undefined {
  return command ? Object.keys(RUNNERS).find((type) => RUNNERS[type]?.command === command) : transport;
}

/**
 * Takes an installed server to one of a release's launches, with what its user gave or changed. `old` is the release
 * that it was made from. Where the registry has lost that, whatever the new one does not explain counts as the user's.
 */
export function carriedOver(
  before: Entry,
  old: RegistryEntry | undefined,
  release: RegistryEntry,
): { launch: RegistryLaunch; given: Given } {
  const server = serverOf(before);
  const type = typeOf(server) ?? "stdio";
  const launches = launchesOf(release, type);
  const olds = (old && quietly(() => launchesOf(old, type))) ?? launches;
  const fits = (launch: RegistryLaunch): boolean =>
    launch.start
      ? givenIn(launch, server) !== undefined
      : fieldsAt(launch, "url").some((field) => valuesIn(field, server.url ?? ""));
  const from = olds.find(fits) ?? olds[0];
  const launch = launches.find(fits) ?? launches[olds.indexOf(from)] ?? launches[0];
  const given = givenIn(from, server);
  if (!given) {
    const message = `${label(before)} in palm.yaml no longer starts the package that the registry names.`;
    throw new PalmError("E_CONFLICT", message);
  }
  // A reference that palm wrote for a required input goes when nothing asks for that input any more.
  const isObsolete = (place: Field["place"], name: string, value: string): boolean =>
    !fieldsAt(launch, place).some((field) => field.name === name) &&
    fieldsAt(from, place).some(
      (field) =>
        field.name === name &&
        inputsOf(field).some(
          (input) => input.isRequired && value === `\${${variableFor(before.name, field, input)}}`,
        ),
    );
  const env = pickBy(given.env, (value, name) => !isObsolete("env", name, value));
  const headers = pickBy(given.headers, (value, name) => !isObsolete("header", name, value));
  return { launch, given: { ...given, env, headers } };
}

/** Adds the way past a failure of `carriedOver`, where the release has any form that palm can start. */
export function anewError(error: PalmError, release: RegistryEntry, name: string): PalmError {
  if (!quietly(() => launchesOf(release))) return error;
  const next = { run: "install mcp", name: spellRelease(release), as: name, force: true };
  return new PalmError(error.code, `${error.message}\nTo install it anew, without your inputs:`, { next });
}
