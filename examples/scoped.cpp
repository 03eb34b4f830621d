// Counts one loop from C++, and marks it for `hwcount --regions` too. CMakeLists.txt builds it; or:
//
//   c++ scoped.cpp $(pkg-config --cflags --libs hwcount) -o scoped
//   ./scoped page-faults
#include <hwcount.hpp>

#include <iostream>

static volatile char table[1 << 20];

static void fill()
{
    hwcount::region guard("fill");

    for (volatile char &byte : table)
        byte = 1;
}

int main(int argc, char **argv)
{
    try {
        hwcount::set counters(argc > 1 ? argv[1] : "page-faults");
        hwcount::region guard("main");

        counters.start();
        fill();

        const hwcount::set::values &counts = counters.stop();
        for (std::size_t i = 0; i < counts.size(); i++)
            std::cout << counts[i] << ' ' << counters.describe(i).name << '\n';
    } catch (const std::system_error &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
