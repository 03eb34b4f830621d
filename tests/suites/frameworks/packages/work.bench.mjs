import { bench, describe } from 'vitest';
import { number, parse, show } from './work.mjs';

const steps = number('WORK');

bench('parse', () => parse(steps), { setup: () => show(number('SET_UP')) });
describe('show', () => {
  bench('show 2000', () => show(2000));
  bench('show 4000', () => show(4000));
});
