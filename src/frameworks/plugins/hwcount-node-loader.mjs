// Gives whoever imports tinybench the classes that hwcount-node.cjs has changed.

const MARK = '?hwcount';
const TINYBENCH = /^tinybench$|\/node_modules\/tinybench\/dist\/index\.m?js$/;

export async function resolve(specifier, context, next) {
  const resolved = await next(specifier, context);
  if (!TINYBENCH.test(specifier) || context.parentURL?.endsWith(MARK)) {
    return resolved;
  }
  return { ...resolved, url: resolved.url + MARK };
}

export async function load(url, context, next) {
  if (!url.endsWith(MARK)) {
    return next(url, context);
  }
  const real = JSON.stringify(url.slice(0, -MARK.length));
  const source = `import * as real from ${real};
    export * from ${real};
    export const { Bench, Task } = globalThis[Symbol.for('hwcount.adapt')](real);`;
  return { format: 'module', source, shortCircuit: true };
}
