// Has tinybench call each benchmark a fixed number of times, and tells hwcount's simulator when.
// hwcount names this file in NODE_OPTIONS, so it is loaded in every process before the script.
'use strict';

const childProcess = require('child_process');
const { existsSync } = require('fs');
const Module = require('module');
const path = require('path');
const { pathToFileURL } = require('url');
const v8 = require('v8');

const REQUEST = '/proc/hwcount/';
const START = `${REQUEST}start`;
const STOP = `${REQUEST}stop`;
const FLAGS = process.env.HWCOUNT_NODE_FLAGS.split(' ');

// The calls before the last one compile the function and fill its inline caches.
const CALLS = 4;
const FIXED = {
  time: 0, iterations: CALLS, warmup: false, warmupTime: 0, warmupIterations: 0, concurrency: null,
};

// A benchmark is repeated for about this long. It is 0 unless the clock follows the work.
const LOOP_NS = Number(process.env.HWCOUNT_LOOP_NS);
const MAX_ITERATIONS = 4096;

const isPromise = (result) => typeof result?.then === 'function';
const after = (result, next) => (isPromise(result) ? result.then(next) : next(result));

async function finishRepeating(stop, call, first, left) {
  let result = await first;
  while (left--) {
    result = await call();
  }
  existsSync(stop);
  return result;
}

function repeat(start, stop, call, count) {
  let result;
  existsSync(start);
  while (count--) {
    result = call();
    if (isPromise(result)) {
      return finishRepeating(stop, call, result, count);
    }
  }
  existsSync(stop);
  return result;
}

// Doubles the number of calls until they take long enough, which also warms the function up.
function chooseCount(call, count) {
  const began = process.hrtime.bigint();
  return after(repeat('/', '/', call, count), () => {
    const isShort = Number(process.hrtime.bigint() - began) * 2 < LOOP_NS && count < MAX_ITERATIONS;
    return isShort ? chooseCount(call, count * 2) : count;
  });
}

const namesTaken = new Map();

// vitest runs several files, whose benchmarks may have the same names.
function uniqueName(name) {
  const file = global.__vitest_worker__?.filepath;
  const whole = file ? `${path.relative('.', file)}::${name}` : name;
  const uses = (namesTaken.get(whole) ?? 0) + 1;
  namesTaken.set(whole, uses);
  return uses > 1 ? `${whole} #${uses}` : whole;
}

function measure(name, call, count) {
  // The last of these rounds shows what the requests cost.
  for (let i = 0; i < 3; i++) {
    repeat(START, STOP, call, 0);
  }
  existsSync(`${REQUEST}overhead`);
  return after(repeat(START, STOP, call, count), (result) => {
    existsSync(`${REQUEST}report/${count}//${name.slice(0, 1000)}`);
    return result;
  });
}

const wrappers = new WeakSet();

function wrap(name, fn, hooks) {
  if (wrappers.has(fn) || typeof fn !== 'function') {
    return fn;
  }
  const unique = uniqueName(String(name));
  const mayRepeat = LOOP_NS && !hooks?.beforeEach && !hooks?.afterEach;
  let calls = 0;
  function wrapper(...args) {
    const call = fn.bind(this, ...args);
    if (!calls) {
      existsSync(`${REQUEST}prepare`);
    }
    // A collection that other code has made due would land in whichever benchmark runs next.
    if (++calls === CALLS - 1) {
      global.gc?.();
    }
    if (calls !== CALLS) {
      return repeat('/', '/', call, 1);
    }
    return after(mayRepeat ? chooseCount(call, 1) : 1, (count) => measure(unique, call, count));
  }
  wrappers.add(wrapper);
  return wrapper;
}

// Returns the two classes of tinybench, changed. vitest makes its tasks without Bench.add().
function adapt({ Bench, Task }) {
  return {
    Bench: class extends Bench {
      constructor(options) {
        super({ ...options, ...FIXED });
      }

      add(name, fn, ...rest) {
        return super.add(name, wrap(name, fn, rest[0]), ...rest);
      }
    },
    Task: class extends Task {
      constructor(bench, name, fn, ...rest) {
        super(bench, name, wrap(name, fn, rest[0]), ...rest);
      }
    },
  };
}

global[Symbol.for('hwcount.adapt')] = adapt;
// Node runs a module's hooks in a thread of their own, which loads this file too.
if (!process.env.HWCOUNT_IN_LOADER || require('worker_threads').isMainThread) {
  process.env.HWCOUNT_IN_LOADER = '1';
  Module.register?.(pathToFileURL(path.join(__dirname, 'hwcount-node-loader.mjs')));
}

const load = Module._load;
Module._load = function (request, ...rest) {
  const exports = load.call(this, request, ...rest);
  return request === 'tinybench' ? { ...exports, ...adapt(exports) } : exports;
};

// vitest runs its benchmarks in processes that it forks.
const { fork } = childProcess;
childProcess.fork = (file, ...rest) => {
  const args = rest.find(Array.isArray) ?? [];
  const options = rest.find((each) => each && !Array.isArray(each)) ?? {};
  return fork(file, args, { ...options, execArgv: [...FLAGS, ...(options.execArgv ?? process.execArgv)] });
};
Module.syncBuiltinESMExports();

// Where a wrapper such as npm has started node, these two at least can still be set.
if (!process.execArgv.includes('--no-opt')) {
  v8.setFlagsFromString('--no-opt');
  v8.setFlagsFromString('--no-sparkplug');
}
