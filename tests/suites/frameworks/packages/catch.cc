#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>

TEST_CASE("numbers")
{
    BENCHMARK("to_string")
    {
        return std::to_string(12345678);
    };
}
