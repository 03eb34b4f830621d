// C++'s ways to allocate. With an argument, it makes 105 blocks of 19,492 bytes, and leaks 4,000.
#include <new>
#include <vector>

struct alignas(64) Aligned {
    char bytes[192];
};

template <typename T> static T *used(T *block)
{
    __asm__ volatile("" : "+r"(block) : : "memory");
    return block;
}

__attribute__((noinline)) void one_by_one()
{
    for (int i = 0; i < 100; i++)
        delete used(new long);
}

__attribute__((noinline)) void other_forms()
{
    delete[] used(new char[500]);
    delete[] used(new (std::nothrow) char[6000]);
    delete used(new Aligned);
}

__attribute__((noinline)) void in_vector()
{
    std::vector<int> numbers(2000);

    used(numbers.data());
}

__attribute__((noinline)) void forget()
{
    used(new int[1000]);
}

int main(int argc, char **)
{
    if (argc == 1)
        return 0;
    one_by_one();
    other_forms();
    in_vector();
    forget();
}
