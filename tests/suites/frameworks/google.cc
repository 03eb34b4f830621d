// Benchmarks whose loops take two instructions a step. WORK and SET_UP give the numbers of steps.
#include <benchmark/benchmark.h>

#include <cstdlib>

static long number(const char *name)
{
    const char *text = std::getenv(name);

    return text ? std::atol(text) : 1;
}

static inline __attribute__((always_inline)) void spin(long steps)
{
    asm volatile("1: dec %0; jnz 1b" : "+r"(steps));
}

static __attribute__((noinline)) void parse(long steps)
{
    spin(steps);
}

static __attribute__((noinline)) void print(long steps)
{
    spin(steps + 1);
}

static void BM_parse(benchmark::State &state)
{
    long steps = number("WORK");

    spin(number("SET_UP"));
    for ([[maybe_unused]] auto _ : state)
        parse(steps);
}
BENCHMARK(BM_parse);

static void BM_print(benchmark::State &state)
{
    for ([[maybe_unused]] auto _ : state)
        print(state.range(0));
}
BENCHMARK(BM_print)->Arg(20000)->Arg(40000);
BENCHMARK(BM_print)->Name("BM_fixed")->Arg(50000)->Iterations(7);
BENCHMARK(BM_print)->Name("BM_threads")->Arg(60000)->Threads(2);

static void BM_paused(benchmark::State &state)
{
    while (state.KeepRunning()) {
        state.PauseTiming();
        spin(number("SET_UP"));
        state.ResumeTiming();
        print(30000);
    }
}
BENCHMARK(BM_paused);

class Table : public benchmark::Fixture
{
    void SetUp(const benchmark::State &) override
    {
        spin(number("SET_UP"));
    }
};

BENCHMARK_F(Table, Lookup)(benchmark::State &state)
{
    for ([[maybe_unused]] auto _ : state)
        print(70000);
}

BENCHMARK_MAIN();
