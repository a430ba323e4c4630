import { networkInterfaces } from "node:os";
import type { Driver } from "../drivers/driver.js";
import type { Install } from "../launcher/harnesses.mjs";

function installOf({ id }: Driver): Install {
  const install: Install | undefined = JSON.parse(process.env.PALM_LIVE_HARNESSES ?? "{}")[id];
  if (!install || Object.keys(networkInterfaces()).join() !== "lo")
    throw new Error("A harness runs only in the isolation that `npm run test:live` sets up.");
  return install;
}

/** Whether this machine cannot run the harness. The launcher prints why. */
export const isSkipped = (driver: Driver): boolean => "skipped" in installOf(driver);

export function locate(driver: Driver): { installed: string; node: string } {
  const install = installOf(driver);
  if ("skipped" in install) throw new Error(`${driver.id} cannot run, since ${install.skipped}`);
  return install;
}
