import { withCodSpeed } from '@codspeed/tinybench-plugin';
import { Bench } from 'tinybench';
import { number, parse, show } from './work.mjs';

const bench = withCodSpeed(new Bench());
const steps = number('WORK');

show(number('SET_UP'));
bench.add('parse', () => parse(steps));
bench.add('show 2000', () => show(2000));
bench.run();
