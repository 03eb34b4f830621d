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

function callBetween(start, stop, fn, self, args) {
  existsSync(start);
  const result = fn.apply(self, args);
  if (typeof result?.then === 'function') {
    return result.then((value) => {
      existsSync(stop);
      return value;
    });
  }
  existsSync(stop);
  return result;
}

const doNothing = () => {};
const namesTaken = new Map();

// vitest runs several files, whose benchmarks may have the same names.
function uniqueName(name) {
  const file = global.__vitest_worker__?.filepath;
  const whole = file ? `${path.relative('.', file)}::${name}` : name;
  const uses = (namesTaken.get(whole) ?? 0) + 1;
  namesTaken.set(whole, uses);
  return uses > 1 ? `${whole} #${uses}` : whole;
}

function measure(name, fn, self, args) {
  const dump = (result) => {
    existsSync(`${REQUEST}dump/${name.slice(0, 1000)}`);
    return result;
  };
  global.gc?.();
  // The first round after a collection fills caches again. The last shows what the requests cost.
  for (let i = 0; i < 3; i++) {
    callBetween(START, STOP, doNothing, self, args);
  }
  existsSync(`${REQUEST}overhead`);
  const result = callBetween(START, STOP, fn, self, args);
  return typeof result?.then === 'function' ? result.then(dump) : dump(result);
}

const wrappers = new WeakSet();

function wrap(name, fn) {
  if (wrappers.has(fn) || typeof fn !== 'function') {
    return fn;
  }
  const unique = uniqueName(String(name));
  let calls = 0;
  function wrapper(...args) {
    return ++calls === CALLS ? measure(unique, fn, this, args) : callBetween('/', '/', fn, this, args);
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
        return super.add(name, wrap(name, fn), ...rest);
      }
    },
    Task: class extends Task {
      constructor(bench, name, fn, ...rest) {
        super(bench, name, wrap(name, fn), ...rest);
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
