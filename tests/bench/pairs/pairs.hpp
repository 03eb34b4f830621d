// A pair is one job done in two ways. `pairs NAME a` and `pairs NAME b` run them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

using Pair = uint64_t (*)(bool is_b);

inline std::map<std::string, Pair> pairs;

#define PAIR(name)                                                                                 \
    static uint64_t name(bool is_b);                                                               \
    static const bool has_##name = pairs.emplace(#name, name).second;                              \
    static uint64_t name(bool is_b)

// Keeps the compiler from knowing the value, or from moving accesses past this point.
template <typename T> inline void hide(T &value)
{
    __asm__ volatile("" : "+r"(value) : : "memory");
}

class Random
{
  public:
    uint32_t operator()()
    {
        state = state * 6364136223846793005 + 1442695040888963407;
        return static_cast<uint32_t>(state >> 33);
    }

  private:
    uint64_t state = 1;
};

inline std::vector<uint32_t> random_numbers(size_t count)
{
    std::vector<uint32_t> numbers(count);
    Random random;

    for (auto &each : numbers)
        each = random();
    return numbers;
}
