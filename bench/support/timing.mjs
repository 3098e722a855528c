export function computeMedian(values) {
  return values.toSorted((left, right) => left - right)[Math.floor(values.length / 2)];
}

/** The milliseconds that `work` takes. */
export async function measureDuration(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Each contender's figures. They alternate, so that machine noise affects all of them. */
export async function sampleAlternately(rounds, contenders) {
  const samples = Object.keys(contenders).map((name) => [name, []]);
  for (let round = 0; round < rounds; round++) {
    for (const [name, values] of samples) values.push(await contenders[name]());
  }
  return Object.fromEntries(samples);
}

/** Each contender's median figure. */
export async function measureAlternately(rounds, contenders) {
  const samples = Object.entries(await sampleAlternately(rounds, contenders));
  return Object.fromEntries(samples.map(([name, values]) => [name, computeMedian(values)]));
}

/** How often `call(index)` completes in a second, one call at a time. */
export async function measureCallRate(call, seconds) {
  const start = performance.now();
  let calls = 0;
  while (performance.now() - start < seconds * 1000) await call(calls++);
  return (calls * 1000) / (performance.now() - start);
}
