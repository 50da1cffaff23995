/** By nearest rank: the smallest sample that `percent` of them do not pass. */
export function percentile(samples: readonly number[], percent: number): number {
  const value = Float64Array.from(samples).sort()[Math.ceil((samples.length * percent) / 100) - 1];
  if (value === undefined) throw new Error("There are no samples.");
  return value;
}

export const median = (samples: readonly number[]): number => percentile(samples, 50);

/** Takes the samples one after another. */
export async function repeat<Sample>(runs: number, take: (run: number) => Promise<Sample>): Promise<Sample[]> {
  const samples: Sample[] = [];
  for (let run = 0; run < runs; run++) samples.push(await take(run));
  return samples;
}

/** How many milliseconds `work` takes. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}
