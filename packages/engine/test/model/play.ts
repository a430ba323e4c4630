import { rmSync } from "node:fs";
import fc from "fast-check";

/** Plays random sequences, each in the world that `start` makes. `runs` and `seed` hold unless the environment gives others. */
export async function playSequences({ sequences, start, play, runs, seed }) {
  const { PALM_MODEL_RUNS, PALM_MODEL_SEED, PALM_MODEL_SHRINK } = process.env;
  const counts = {};
  const count = (what) => {
    counts[what] = (counts[what] ?? 0) + 1;
  };
  async function playOne(sequence) {
    const run = start(sequence, count);
    try {
      await play(run, [...sequence.first, ...sequence.steps]);
      count("sequences");
    } catch (error) {
      error.message = `${error.message}\n\n${run.trace.join("\n")}`;
      throw error;
    } finally {
      rmSync(run.root, { recursive: true, force: true });
    }
  }
  // Shrinking plays a sequence hundreds of times, so it waits to be asked for. A failure lists its steps anyway.
  const options = {
    seed: Number(PALM_MODEL_SEED ?? seed),
    numRuns: Number(PALM_MODEL_RUNS ?? runs),
    endOnFailure: !PALM_MODEL_SHRINK,
  };
  const { failed, errorInstance } = await fc.check(fc.asyncProperty(sequences, playOne), options);
  if (PALM_MODEL_RUNS) console.log(`Seed ${options.seed}`, JSON.stringify(counts));
  if (failed) throw errorInstance;
}
