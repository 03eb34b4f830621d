// A pool of threads behind a mutex and a condition. Arguments: the work, and idle steps.
#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <queue>
#include <random>
#include <string>
#include <thread>
#include <vector>

static std::mutex mutex;
static std::condition_variable has_task;
static std::queue<std::packaged_task<unsigned()>> tasks;
static bool is_done;

static void serve()
{
    for (;;) {
        std::unique_lock<std::mutex> lock(mutex);

        has_task.wait(lock, [] { return is_done || !tasks.empty(); });
        if (tasks.empty())
            return;

        auto task = std::move(tasks.front());
        tasks.pop();
        lock.unlock();
        task();
    }
}

static unsigned median(unsigned seed)
{
    std::vector<unsigned> numbers(2000);

    std::generate(numbers.begin(), numbers.end(), std::minstd_rand(seed));
    std::sort(numbers.begin(), numbers.end());
    return numbers[numbers.size() / 2];
}

int main(int, char **argv)
{
    std::vector<std::thread> threads;
    std::vector<std::future<unsigned>> medians;
    unsigned total = 0;

    for (volatile long steps = std::stol(argv[2]); steps > 0;)
        steps = steps - 1;
    while (threads.size() < std::thread::hardware_concurrency() + 2)
        threads.emplace_back(serve);
    for (int seed = std::stoi(argv[1]); seed > 0; seed--) {
        const std::lock_guard<std::mutex> lock(mutex);

        tasks.emplace([seed] { return median(seed); });
        medians.push_back(tasks.back().get_future());
        has_task.notify_one();
    }
    for (auto &each : medians)
        total += each.get();
    mutex.lock();
    is_done = true;
    mutex.unlock();
    has_task.notify_all();
    for (auto &each : threads)
        each.join();
    std::printf("%u\n", total);
}
