/*
 * Loads and unloads each library named, and prints what its function returns. With VALUE defined,
 * this is such a library. Each takes the addresses that the last one had.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifdef VALUE
int answer(void)
{
    static __thread volatile int sum;

    for (int i = 0; i < VALUE; i++)
        sum += VALUE;
    return sum;
}
#else
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_LAZY), *symbol = dlsym(library, "answer");
        int (*answer)(void);

        memcpy(&answer, &symbol, sizeof(answer));
        printf("%d\n", answer());
        dlclose(library);
    }
}
#endif
