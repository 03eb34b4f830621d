// hwcount's --scripts has Node load this before the program. It does what NODE_OPTIONS has no flag for.
"use strict";
/* eslint-env node */

const fs = require("fs");

// Along with its map, V8 opens a log in the current folder, which nothing reads.
try {
  for (const name of fs.readdirSync(".")) {
    if (name.startsWith("isolate-") && name.endsWith(`-${process.pid}-v8.log`)) fs.unlinkSync(name);
  }
} catch {
  // In a folder that cannot be used, V8 has made none.
}

// --inside would miss the calls of a function that is inlined.
if (process.env.HWCOUNT_NO_INLINING) {
  const v8 = require("v8");

  v8.setFlagsFromString("--no-turbo-inlining");
  if (parseInt(process.versions.v8, 10) >= 11) v8.setFlagsFromString("--no-maglev-inlining");
}
