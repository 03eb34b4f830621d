// Pairs that each differ by one cause. The constants of the model were fitted to these.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <optional>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pairs.hpp"

// Follows links through `bytes` of memory, one in each line.
static uint64_t follow_links(size_t bytes, bool is_shuffled, long steps)
{
    struct alignas(64) Link {
        Link *next;
    };
    std::vector<Link> links(bytes / sizeof(Link));
    Random random;

    for (size_t i = 0; i < links.size(); i++)
        links[i].next = &links[is_shuffled ? i : (i + 1) % links.size()];
    for (size_t i = links.size() - 1; is_shuffled && i > 0; i--)
        std::swap(links[i].next, links[random() % i].next);

    const Link *at = links.data();
    while (steps--)
        at = at->next;
    return at - links.data();
}

PAIR(links_in_first_or_second_level)
{
    return follow_links(is_b ? 256 << 10 : 16 << 10, true, 20000000);
}

PAIR(links_in_second_or_last_level)
{
    return follow_links(is_b ? 4 << 20 : 256 << 10, true, 6000000);
}

PAIR(links_in_order_or_shuffled)
{
    return follow_links(64 << 20, is_b, 2000000);
}

PAIR(gather_from_small_or_large)
{
    std::vector<uint32_t> table(is_b ? 1 << 24 : 1 << 12, 1);
    size_t mask = table.size() - 1;
    uint64_t sum = 0;
    Random random;

    for (long i = 0; i < 15000000; i++)
        sum += table[random() & mask];
    return sum;
}

PAIR(rows_or_columns)
{
    const size_t side = 1500;
    std::vector<uint64_t> cells(side * side, 1);
    uint64_t sum = 0;

    for (int round = 0; round < 16; round++)
        for (size_t i = 0; i < side; i++)
            for (size_t j = 0; j < side; j++)
                sum += cells[is_b ? j * side + i : i * side + j];
    return sum;
}

PAIR(sorted_or_random_branches)
{
    auto numbers = random_numbers(1 << 17);
    uint64_t sum = 0;

    if (!is_b)
        std::sort(numbers.begin(), numbers.end());
    for (int round = 0; round < 250; round++)
        for (auto each : numbers)
            if (each < 1U << 30) {
                sum += each;
                hide(sum);
            }
    return sum;
}

PAIR(constant_or_variable_divisor)
{
    uint32_t divisor = 1000003, value = 1;

    hide(divisor);
    for (long i = 0; i < 15000000 && !is_b; i++)
        value = (value * 31 + 7) % 1000003;
    for (long i = 0; i < 15000000 && is_b; i++)
        value = (value * 31 + 7) % divisor;
    return value;
}

PAIR(four_sums_or_one)
{
    std::vector<double> terms(2000, 0.5);
    double p = 0, q = 0, r = 0, s = 0;

    for (int round = 0; round < 40000; round++) {
        for (size_t i = 0; i < terms.size() && !is_b; i += 4)
            p += terms[i], q += terms[i + 1], r += terms[i + 2], s += terms[i + 3];
        for (size_t i = 0; i < terms.size() && is_b; i += 4)
            p = p + terms[i] + terms[i + 1] + terms[i + 2] + terms[i + 3];
    }
    return static_cast<uint64_t>(p + q + r + s);
}

PAIR(products_or_roots)
{
    double sum = 0;

    for (int i = 1; i < 20000000; i++)
        sum += is_b ? 1 / std::sqrt(i) : 0.25 * i;
    return static_cast<uint64_t>(sum);
}

PAIR(plain_or_atomic_counts)
{
    static std::atomic<uint64_t> counts[16];
    Random random;

    for (long i = 0; i < 20000000; i++) {
        auto &count = counts[random() % 16];

        if (is_b)
            count++;
        else
            count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    }
    return counts[0];
}

PAIR(spread_or_same_bucket)
{
    auto keys = random_numbers(4096);
    std::vector<uint32_t> buckets(256);
    uint32_t mask = is_b ? 0 : 255;

    hide(mask);
    for (int round = 0; round < 10000; round++)
        for (auto each : keys)
            buckets[each & mask]++;
    return buckets[0];
}

PAIR(large_or_small_reads)
{
    static char buffer[1 << 16];
    int fd = open("/proc/self/exe", O_RDONLY);
    size_t size = is_b ? 256 : sizeof(buffer);
    uint64_t total = 0;

    for (int round = 0; round < 1500; round++)
        for (size_t at = 0; at < sizeof(buffer); at += size)
            total += pread(fd, buffer + at, size, static_cast<off_t>(at));
    return total;
}

PAIR(stat_by_descriptor_or_path)
{
    int fd = open("/usr/bin/env", O_RDONLY);
    struct stat status = {};

    for (int i = 0; i < 150000; i++)
        if (is_b ? stat("/usr/bin/env", &status) : fstat(fd, &status))
            abort();
    return status.st_nlink;
}

PAIR(kept_or_discarded_pages)
{
    const size_t size = 1 << 20;
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (int round = 0; round < 400; round++) {
        if (is_b)
            madvise(memory, size, MADV_DONTNEED);
        std::iota(static_cast<int *>(memory), static_cast<int *>(memory) + size / 4, round);
        hide(memory);
    }
    return 0;
}

PAIR(short_or_long_copies)
{
    std::vector<char> from(1 << 18, 1), to(1 << 18);
    size_t size = is_b ? from.size() : 12000;

    for (int i = 0; i < 30000; i++) {
        hide(size);
        memcpy(to.data(), from.data(), size);
    }
    return to[0];
}

template <typename Number> static uint64_t sum_of_quotients()
{
    std::vector<Number> values(1000, static_cast<Number>(1.5));
    Number sum = 0;

    for (int round = 0; round < 40000; round++) {
        const Number *each = values.data();
        size_t count = values.size();

        hide(each);
        hide(count);
        for (size_t i = 0; i < count; i++)
            sum += each[i] * each[i] / (each[i] + 1);
    }
    return static_cast<uint64_t>(sum);
}

PAIR(float_or_double_quotients)
{
    return is_b ? sum_of_quotients<double>() : sum_of_quotients<float>();
}

template <typename Number> static uint64_t scale_and_add()
{
    std::vector<Number> values(1000, 1), sums(1000);

    for (int round = 0; round < 50000; round++) {
        const Number *each = values.data();

        hide(each);
        for (size_t i = 0; i < sums.size(); i++)
            sums[i] += each[i] * 3;
    }
    return static_cast<uint64_t>(sums[0]);
}

PAIR(double_or_long_double_arrays)
{
    return is_b ? scale_and_add<long double>() : scale_and_add<double>();
}

template <typename Number> static uint64_t approach_roots()
{
    Number root = 1;

    for (int square = 0; square < 10000000; square++)
        root = (root + square / root) / 2 + 1;
    return static_cast<uint64_t>(root);
}

PAIR(double_or_long_double_chain)
{
    return is_b ? approach_roots<long double>() : approach_roots<double>();
}

// GCC builds the result in memory, by its two fields, and then loads it whole.
__attribute__((noinline)) static std::optional<int> optional_half(int number)
{
    return number & 1024 ? std::nullopt : std::optional<int>(number / 2);
}

__attribute__((noinline)) static bool find_half(int number, int &half)
{
    half = number / 2;
    return !(number & 1024);
}

PAIR(output_parameter_or_optional)
{
    uint64_t sum = 0;

    for (int i = 0, half = 0; i < 30000000; i++)
        sum += is_b ? optional_half(i).value_or(0) : find_half(i, half) ? half : 0;
    return sum;
}

PAIR(spread_or_same_float_bin)
{
    std::vector<uint8_t> keys(10000, 7);
    std::vector<float> bins(256);

    for (size_t i = 0; !is_b && i < keys.size(); i++)
        keys[i] = static_cast<uint8_t>(i);
    for (int round = 0; round < 4000; round++) {
        float *each = bins.data();

        hide(each);
        for (const uint8_t key : keys)
            each[key] += 1;
    }
    return static_cast<uint64_t>(bins[7]);
}

PAIR(read_or_map_a_file)
{
    static char block[65536];
    const size_t size = 16 << 20;
    const int fd = fileno(tmpfile());
    uint64_t found = 0;

    for (size_t at = 0; at < size; at += sizeof(block))
        found += write(fd, block, sizeof(block));
    for (int round = 0; is_b && round < 60; round++) {
        void *bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);

        found += memchr(bytes, 1, size) != nullptr;
        munmap(bytes, size);
    }
    for (size_t at = 0; !is_b && at < 60 * size; at += sizeof(block))
        found += memchr(block, 1, pread(fd, block, sizeof(block), static_cast<off_t>(at % size))) !=
                 nullptr;
    return found;
}
