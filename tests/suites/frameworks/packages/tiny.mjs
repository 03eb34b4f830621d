import { Bench } from 'tinybench';
import { number, parse, show } from './work.mjs';

const bench = new Bench({ time: 500 });
const steps = number('WORK');

bench.add('parse', () => parse(steps), { beforeEach: () => show(number('SET_UP')) });
bench.add('show 2000', () => show(2000));
bench.add('show 4000', () => show(4000));
bench.add('later', async () => show(await 3000));
bench.run().then(() => console.table(bench.table()));
