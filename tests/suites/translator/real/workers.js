// Worker threads, the JIT, and WebAssembly, which finds an access out of bounds by a fault.
/* global WebAssembly */
const {Worker, isMainThread, parentPort, workerData} = require("worker_threads");

if (isMainThread) {
    // One page of memory, and a function f(address) that loads from it.
    const bytes = Buffer.from("0061736d0100000001060160017f017f030201000503010001070501016600000a09010700" +
                              "20002802000b", "hex");
    try {
        new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.f(1 << 20);
    } catch (error) {
        console.log(error.message);
    }
    Promise.all([1, 2].map(seed => new Promise(
        done => new Worker(__filename, {workerData: seed}).on("message", done)))).then(console.log);
} else {
    let sum = 0;
    for (let i = 0; i < 200000; i++)
        sum += /7.*3/.test(String(i * workerData)) ? JSON.stringify({i}).length : 0;
    parentPort.postMessage(sum);
}
