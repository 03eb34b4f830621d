/* Sorts, recurses, switches and copies. It has no libc, whose choice of code depends on CPUID. */
enum { COUNT = 200 };

struct block {
    unsigned items[COUNT];
};

static struct block first, second;

static int ascending(unsigned a, unsigned b)
{
    return a < b;
}

static int (*volatile before)(unsigned, unsigned) = ascending;

static unsigned fibonacci(unsigned n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static unsigned stir(unsigned x)
{
    switch (x % 7) {
    case 0:
        return x * 3 + 1;
    case 1:
        return x ^ 0x5555;
    case 2:
        return x + fibonacci(x % 9);
    case 3:
        return x & 1 && x & 8 ? x / 5 : ~x;
    case 4:
        return x << 3 | 1;
    default:
        return x * 2654435761U >> 3;
    }
}

void begin(void);

void begin(void)
{
    for (unsigned i = 0; i < COUNT; i++) {
        unsigned item = stir(i * 40503);
        unsigned at = i;

        for (; at && before(item, first.items[at - 1]); at--)
            first.items[at] = first.items[at - 1];
        first.items[at] = item;
    }
    second = first;
    __asm__ volatile("syscall" : : "a"(60), "D"(second.items[0] > second.items[1]) : "memory");
}
