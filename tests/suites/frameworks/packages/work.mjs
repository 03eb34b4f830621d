// What the benchmarks of tinybench and vitest call. WORK and SET_UP give the numbers of steps.
export const number = (name) => Number(process.env[name]) / 10;

export function parse(steps) {
  let total = 0;
  for (let i = 0; i < steps; i++) {
    total ^= i;
  }
  return total;
}

export function show(steps) {
  let total = 0;
  for (let i = 0; i < steps; i++) {
    total |= i;
  }
  return total;
}
