/* For AddressSanitizer: its threads leak, and with an argument it also overruns a buffer. */
#include <pthread.h>
#include <stdlib.h>

static void *leak(void *unused)
{
    for (int i = 0; i < 1000; i++) {
        void *volatile block = malloc(24);

        if (i != 500)
            free(block);
    }
    return unused; /* NOLINT(clang-analyzer-unix.Malloc) */
}

int main(int argc, char **argv)
{
    pthread_t threads[4];

    (void)argv;
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, leak, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);

    volatile char *bytes = calloc((size_t)4 - (size_t)argc, 1);
    int last = (unsigned char)bytes[2];

    free((void *)bytes);
    return last;
}
