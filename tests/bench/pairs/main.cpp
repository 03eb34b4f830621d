#include <cstdio>
#include <cstdlib>

#include "pairs.hpp"

// To show how steady an estimate is, SHIFT bytes go before the code, the data and the heap.
#ifdef SHIFT
#define TEXT_OF(number) #number
#define SKIP(section, bytes) ".pushsection " section "\n.skip " TEXT_OF(bytes) "\n.popsection"
__asm__(SKIP(".text.unlikely,\"ax\"", SHIFT));
__asm__(SKIP(".data", SHIFT));
#endif

int main(int argc, char **argv)
{
#ifdef SHIFT
    static void *padding = malloc(SHIFT);
    hide(padding);
#endif
    if (argc == 3)
        return printf("%lu\n", pairs.at(argv[1])(argv[2][0] == 'b')) < 0;
    for (const auto &each : pairs)
        puts(each.first.c_str());
}
