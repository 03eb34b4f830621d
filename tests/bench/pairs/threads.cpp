// Two threads do one job. In `a` each has its own lines, and in `b` they share them.
#include <atomic>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "pairs.hpp"

template <typename T> struct alignas(128) Padded {
    T value;
};

template <typename Work> static void in_two_threads(Work work)
{
    std::thread other(work, 1);

    work(0);
    other.join();
}

static void compute(uint64_t &value, int steps)
{
    for (int i = 0; i < steps; i++) {
        value = value * value + 1;
        hide(value);
    }
}

// The second thread's word lies beside the first's, or far from it.
static volatile uint64_t *words_of(int thread, bool is_b)
{
    alignas(128) static volatile uint64_t words[8192];

    return &words[thread * (is_b ? 1L : 4096L)];
}

PAIR(counters)
{
    in_two_threads([=](int thread) {
        volatile uint64_t *counter = words_of(thread, is_b);

        for (int i = 0; i < 40000000; i++)
            *counter = *counter + 1;
    });
    return *words_of(0, is_b);
}

PAIR(rare_counters)
{
    in_two_threads([=](int thread) {
        volatile uint64_t *counter = words_of(thread, is_b);

        for (uint64_t i = 0, value = 1; i < 1000000; i++) {
            compute(value, 50);
            *counter = *counter + 1;
        }
    });
    return *words_of(0, is_b);
}

PAIR(only_stores)
{
    in_two_threads([=](int thread) {
        for (uint64_t i = 0, value = 1; i < 10000000; i++) {
            compute(value, 4);
            *words_of(thread, is_b) = value;
        }
    });
    return *words_of(0, is_b);
}

PAIR(reader_beside_writer)
{
    in_two_threads([=](int thread) {
        volatile uint64_t *word = words_of(thread, is_b);

        for (int i = 0; thread == 0 && i < 40000000; i++)
            *word = *word + 1;
        for (uint64_t i = 0, sum = 0; thread == 1 && i < 40000000; i++) {
            sum += *word;
            hide(sum);
        }
    });
    return *words_of(0, is_b);
}

PAIR(histograms)
{
    in_two_threads([=](int thread) {
        volatile uint64_t *bins = words_of(thread, is_b);
        Random random;

        for (int i = 0; i < 20000000; i++) {
            volatile uint64_t *bin = &bins[2UL * ((random() + thread) % 64)];

            *bin = *bin + 1;
        }
    });
    return *words_of(0, is_b);
}

PAIR(atomic_counters)
{
    static Padded<std::atomic<uint64_t>> counters[2];

    in_two_threads([=](int thread) {
        for (int i = 0; i < 10000000; i++)
            counters[is_b ? 0 : thread].value++;
    });
    return counters[0].value;
}

PAIR(shared_pointers)
{
    const auto common = std::make_shared<int>(1);

    in_two_threads([&](int) {
        const auto own = std::make_shared<int>(1);

        for (int i = 0; i < 5000000; i++) {
            auto copy = is_b ? common : own;
            auto *address = &copy;

            hide(address);
        }
    });
    return *common;
}

static uint64_t count_under_mutex(bool is_b, int rounds, int steps_between)
{
    static Padded<std::pair<std::mutex, uint64_t>> counters[2];

    in_two_threads([=](int thread) {
        auto &[mutex, count] = counters[is_b ? 0 : thread].value;
        uint64_t value = 1;

        for (int i = 0; i < rounds; i++) {
            compute(value, steps_between);

            const std::lock_guard<std::mutex> guard(mutex);
            count++;
        }
    });
    return counters[0].value.second;
}

PAIR(busy_mutex)
{
    return count_under_mutex(is_b, 3000000, 0);
}

PAIR(mutex_between_work)
{
    return count_under_mutex(is_b, 1000000, 50);
}

PAIR(read_locks)
{
    static Padded<std::shared_mutex> locks[2];

    in_two_threads([=](int thread) {
        for (int i = 0; i < 3000000; i++)
            const std::shared_lock<std::shared_mutex> guard(locks[is_b ? 0 : thread].value);
    });
    return 0;
}
