//! WORK and SET_UP give the numbers of steps.
use criterion::{criterion_group, criterion_main, BatchSize, BenchmarkId, Criterion};
use example::{parse, print};

fn number(name: &str) -> u64 {
    std::env::var(name).unwrap().parse().unwrap()
}

fn benchmarks(c: &mut Criterion) {
    c.bench_function("parse", |b| {
        let steps = number("WORK");
        print(number("SET_UP"));
        b.iter(|| parse(steps))
    });
    c.bench_function("batched", |b| {
        b.iter_batched(|| print(number("SET_UP")), |_| print(30000), BatchSize::SmallInput)
    });

    let mut group = c.benchmark_group("print");
    for steps in [20000, 40000] {
        group.bench_with_input(BenchmarkId::from_parameter(steps), &steps, |b, &n| b.iter(|| print(n)));
    }
    group.finish();
}

criterion_group!(all, benchmarks);
criterion_main!(all);
