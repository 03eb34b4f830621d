// Pairs in ordinary C++ that judge the model. Nothing may be fitted to them.
#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <fstream>
#include <functional>
#include <memory>
#include <numeric>
#include <queue>
#include <regex>
#include <set>
#include <stdexcept>
#include <unordered_set>

#include "pairs.hpp"

PAIR(newline_or_endl)
{
    std::ofstream out("/dev/null");

    for (int i = 0; i < 700000; i++) {
        out << i << '\n';
        if (is_b)
            out.flush();
    }
    return out.good();
}

PAIR(reserved_or_growing)
{
    uint64_t sum = 0;

    for (int round = 0; round < 400000; round++) {
        std::vector<int> items;

        if (!is_b)
            items.reserve(40);
        for (int i = 0; i < 40; i++)
            items.push_back(i);
        sum += items[round % 40];
    }
    return sum;
}

PAIR(deque_or_erase_front)
{
    std::deque<int> queue(3000);
    std::vector<int> vector(3000);

    for (int i = 0; i < 8000000 && !is_b; i++) {
        queue.pop_front();
        queue.push_back(i);
    }
    for (int i = 0; i < 800000 && is_b; i++) {
        vector.erase(vector.begin());
        vector.push_back(i);
    }
    return queue[0] + vector[0];
}

PAIR(sort_unique_or_set)
{
    auto numbers = random_numbers(400000);

    if (is_b)
        return std::set<uint32_t>(numbers.begin(), numbers.end()).size();
    std::sort(numbers.begin(), numbers.end());
    return std::unique(numbers.begin(), numbers.end()) - numbers.begin();
}

PAIR(select_or_heap)
{
    auto numbers = random_numbers(1500000);

    if (!is_b) {
        std::nth_element(numbers.begin(), numbers.begin() + 500000, numbers.end());
        return numbers[500000];
    }

    std::priority_queue<uint32_t> heap(numbers.begin(), numbers.end());
    for (int i = 0; i < 500000; i++)
        heap.pop();
    return heap.top();
}

PAIR(columns_or_records)
{
    struct Record {
        uint64_t price, rest[15];
    };
    std::vector<Record> records(is_b ? 400000 : 0);
    std::vector<uint64_t> prices(is_b ? 0 : 400000);
    uint64_t sum = 0;

    for (int round = 0; round < 80; round++) {
        for (const auto &each : records)
            sum += each.price;
        for (auto each : prices)
            sum += each;
        hide(sum);
    }
    return sum;
}

__attribute__((noinline)) static int checked(int value, bool throws)
{
    if (value % 64 == 0 && throws)
        throw std::range_error("a multiple of 64");
    return value % 64 ? value : -1;
}

PAIR(status_or_exception)
{
    uint64_t failures = 0;

    for (int i = 0; i < 6000000; i++)
        try {
            failures += checked(i, is_b) < 0;
        } catch (const std::range_error &) {
            failures++;
        }
    return failures;
}

PAIR(find_or_regex)
{
    const std::regex pattern("id=[0-9]");
    uint64_t found = 0;

    for (auto each : random_numbers(150000)) {
        std::string line = "GET /index?id=" + std::to_string(each);

        found += is_b ? std::regex_search(line, pattern) : line.find("id=") != std::string::npos;
    }
    return found;
}

PAIR(to_chars_or_printf)
{
    uint64_t length = 0;
    char text[64];

    for (auto each : random_numbers(500000))
        length += is_b ? snprintf(text, sizeof(text), "%.17g", each / 7.0)
                       : std::to_chars(text, text + sizeof(text), each / 7.0).ptr - text;
    return length;
}

PAIR(lambda_or_function)
{
    auto step = [](uint64_t sum, uint32_t each) { return sum + (each ^ each >> 3); };
    std::function<uint64_t(uint64_t, uint32_t)> wrapped = step;
    auto *hidden = &wrapped;
    auto numbers = random_numbers(5000);
    uint64_t sum = 0;

    hide(hidden);
    for (int round = 0; round < 8000; round++)
        sum = is_b ? std::accumulate(numbers.begin(), numbers.end(), sum, *hidden)
                   : std::accumulate(numbers.begin(), numbers.end(), sum, step);
    return sum;
}

PAIR(number_or_string_keys)
{
    std::unordered_set<uint32_t> numbers;
    std::unordered_set<std::string> strings;

    for (auto each : random_numbers(1000000))
        if (is_b)
            strings.insert("customer number " + std::to_string(each % 100000));
        else
            numbers.insert(each % 100000);
    return numbers.size() + strings.size();
}

PAIR(recurrence_or_sine)
{
    double sine = 0, cosine = 1, sum = 0;

    for (int i = 0; i < 8000000; i++) {
        if (is_b) {
            sine = std::sin(i * 1e-3);
        } else {
            sine += 1e-3 * cosine;
            cosine -= 1e-3 * sine;
        }
        sum += sine * sine;
    }
    return static_cast<uint64_t>(sum);
}

PAIR(append_or_concatenate)
{
    uint64_t length = 0;

    for (int round = 0; round < 1000; round++) {
        std::string text;

        for (int i = 0; i < 1000; i++)
            if (is_b)
                text = text + "a word "; // NOLINT(performance-inefficient-string-concatenation)
            else
                text += "a word ";
        length += text.size();
    }
    return length;
}

PAIR(values_or_scattered_pointers)
{
    auto values = random_numbers(1000000);
    std::vector<std::unique_ptr<uint32_t>> pointers;
    uint64_t sum = 0;

    for (size_t i = 0; i < values.size() && is_b; i++) {
        pointers.push_back(std::make_unique<uint32_t>(values[i]));
        std::swap(pointers.back(), pointers[values[i] % pointers.size()]);
    }
    for (int round = 0; round < 20; round++)
        for (size_t i = 0; i < values.size(); i++)
            sum += is_b ? *pointers[i] : values[i];
    return sum;
}
