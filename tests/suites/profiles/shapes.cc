// walk() calls itself through visit() until it is four deep, and each call touches 100 pages.
// main() calls it from first() and twice from second(). fill() has a long name, and touches 50.
#include <map>
#include <string>
#include <vector>

#include <sys/mman.h>

#include "resident_code.h"

#define APART __attribute__((noinline))

static APART void visit(int depth);

static inline __attribute__((always_inline)) void touch(long count)
{
    void *memory = mmap(nullptr, count << 16, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(memory, count << 16, MADV_NOHUGEPAGE);
    for (long i = 0; i < count; i++)
        static_cast<volatile char *>(memory)[i << 16] = 1;
}

extern "C" {
void walk(int depth);
void first();
void second();
}

APART void walk(int depth)
{
    touch(100);
    if (depth < 4)
        visit(depth + 1);
}

static void visit(int depth)
{
    walk(depth);
}

APART void first()
{
    walk(1);
}

APART void second()
{
    walk(1);
    walk(1);
}

template <class T> APART void fill()
{
    touch(50);
}

int main()
{
    first();
    second();
    fill<std::map<std::string, std::vector<std::string>>>();
}
