// Pairs in ordinary C++ that were in view when the constants of the model were fitted.
#include <algorithm>
#include <cmath>
#include <list>
#include <memory>
#include <numeric>
#include <sstream>
#include <unordered_map>

#include "pairs.hpp"

template <typename Map> static uint64_t count_keys(size_t count, uint32_t distinct)
{
    Map counts;

    for (auto each : random_numbers(count))
        counts[each % distinct]++;
    return counts.size();
}

PAIR(hash_or_tree)
{
    return is_b ? count_keys<std::map<uint32_t, int>>(1000000, 50000)
                : count_keys<std::unordered_map<uint32_t, int>>(1000000, 50000);
}

template <typename Container> static uint64_t fill_and_sum()
{
    uint64_t sum = 0;

    for (int round = 0; round < 20; round++) {
        Container items;

        for (int i = 0; i < 100000; i++)
            items.push_back(i); // NOLINT(performance-inefficient-vector-operation)
        for (int pass = 0; pass < 10; pass++)
            sum += std::accumulate(items.begin(), items.end(), uint64_t{0});
    }
    return sum;
}

PAIR(vector_or_list)
{
    return is_b ? fill_and_sum<std::list<int>>() : fill_and_sum<std::vector<int>>();
}

PAIR(sort_or_qsort)
{
    auto numbers = random_numbers(700000);

    if (is_b)
        qsort(numbers.data(), numbers.size(), sizeof(numbers[0]), [](const void *a, const void *b) {
            return *static_cast<const int *>(a) - *static_cast<const int *>(b);
        });
    else
        std::sort(numbers.begin(), numbers.end());
    return numbers[9];
}

PAIR(append_or_stream)
{
    uint64_t length = 0;

    for (int i = 0; i < 500000; i++) {
        if (is_b) {
            std::ostringstream stream;

            stream << "item " << i;
            length += stream.str().size();
        } else {
            length += ("item " + std::to_string(i)).size();
        }
    }
    return length;
}

__attribute__((noinline)) static size_t length_of(const std::string &text)
{
    return text.size() + text[0];
}

PAIR(string_by_reference_or_copy)
{
    std::string text(100, 'x');
    uint64_t sum = 0;

    for (int i = 0; i < 8000000; i++) {
        sum += is_b ? length_of(std::string(text)) : length_of(text);
        hide(sum);
    }
    return sum;
}

namespace
{
struct Shape {
    virtual ~Shape() = default;
    virtual uint64_t grow(uint64_t size) const = 0;
};

template <int N> struct Polygon : Shape {
    uint64_t grow(uint64_t size) const override
    {
        return size + N;
    }
};
} // namespace

PAIR(virtual_calls_grouped_or_mixed)
{
    const Polygon<3> triangle;
    const Polygon<4> square;
    const Polygon<5> pentagon;
    const Shape *kinds[] = {&triangle, &square, &pentagon};
    std::vector<const Shape *> shapes;
    uint64_t size = 0;

    for (auto each : random_numbers(60000))
        shapes.push_back(kinds[is_b ? each % 3 : shapes.size() / 20000]);
    for (int round = 0; round < 300; round++)
        for (const auto *each : shapes)
            size = each->grow(size);
    return size;
}

PAIR(matrix_loop_order)
{
    const size_t n = 400;
    std::vector<double> a(n * n, 1.5), b(n * n, 2), c(n * n);

    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            for (size_t k = 0; k < n && !is_b; k++)
                c[i * n + k] += a[i * n + j] * b[j * n + k];
            for (size_t k = 0; k < n && is_b; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
    return static_cast<uint64_t>(c[n]);
}

PAIR(multiply_or_pow)
{
    double sum = 0, exponent = 3 + static_cast<double>(random_numbers(1)[0] == 0);

    for (int i = 1; i < 8000000; i++) {
        double x = i * 1e-6;

        sum += is_b ? std::pow(x, exponent) : x * x * x;
    }
    return static_cast<uint64_t>(sum);
}

PAIR(search_small_or_large)
{
    std::vector<uint32_t> sorted(is_b ? 1 << 23 : 1 << 10);
    uint64_t sum = 0;

    std::iota(sorted.begin(), sorted.end(), 0);
    for (auto each : random_numbers(600000))
        sum += *std::lower_bound(sorted.begin(), sorted.end(), each % sorted.size());
    return sum;
}

PAIR(unique_or_shared_pointers)
{
    uint64_t sum = 0;

    for (int i = 0; i < 5000000; i++) {
        if (is_b) {
            std::shared_ptr<int> first(new int(i));
            auto *address = &first;

            hide(address);
            sum += *std::shared_ptr<int>(*address);
        } else {
            auto only = std::make_unique<int>(i);
            auto *address = only.get();

            hide(address);
            sum += *address;
        }
    }
    return sum;
}
