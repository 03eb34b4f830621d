// Makes garbage, and gives work to the pool of threads. Arguments: the work, and idle steps.
/* eslint-env node */
const zlib = require("zlib");
const [work, steps] = process.argv.slice(2).map(Number);
let total = 0;

for (let i = 0; i < steps; i++)
    total ^= 0;

function round(left) {
    const items = [];

    for (let i = 0; i < 3000; i++)
        items.push({key: "k" + i * left, value: i});
    zlib.deflate(JSON.stringify(items).slice(0, 4000), (error, bytes) => {
        total += bytes.length;
        if (left > 1)
            round(left - 1);
        else
            console.log(total);
    });
}
round(work);
