// Maps, strings, JSON and sorting, for the simulator's benchmark.
const counts = new Map();
for (let i = 0; i < 3000000; i++) {
    const word = "w" + (i * 40503 % 50021).toString(16);
    counts.set(word, (counts.get(word) || 0) + word.length);
}
let rows = [...counts].map(([word, count]) => ({word, count}));
for (let i = 0; i < 8; i++)
    rows = JSON.parse(JSON.stringify(rows))
        .sort((a, b) => (i % 2 ? a.word < b.word : a.count < b.count) ? -1 : 1);
console.log(rows[0]);
