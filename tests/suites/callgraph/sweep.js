// Reads one byte in each cache line of 16 MiB, as many times as its argument says.
function sweep(memory) {
    let sum = 0;
    for (let i = 0; i < memory.length; i += 64)
        sum += memory[i];
    return sum;
}

const memory = new Uint8Array(1 << 24).fill(1);
let sum = 0;
for (let round = Number(process.argv[2]); round > 0; round--)
    sum += sweep(memory);
console.log(String(sum));
